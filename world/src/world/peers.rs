//! Materials that peers add at once, and for which they may therefore choose the same slot.
//!
//! Whoever is told of such a material puts it in another slot, and notes that under the ticket of its
//! [`Claim`]. The commands that use it carry the claim too, until the host's order has confirmed the slot.

use budwood_octree::MaterialId;
use hashbrown::HashMap;

use super::Edit;
use crate::command::{Claim, Command, Origin};
use crate::document::Ticket;
use crate::error::{Error, Result};
use crate::noise::random::{hash, mix};
use crate::palette::{Material, Remapping, run};
use crate::storage::table::number_key;

/// One slot of a run that is to be admitted.
struct Member {
    claim: Option<Claim>,
    /// Where this world has it already.
    slot: Option<MaterialId>,
    material: Material,
}

impl Edit<'_> {
    /// Gives a peer's material the slot that it asks for, or another if that is taken.
    pub(super) fn admit(&mut self, claim: Claim) -> Result<MaterialId> {
        match self.slot_of(&claim)? {
            Some(slot) => Ok(slot),
            None => self.admit_run(&[claim], claim.id, 1, true),
        }
    }

    pub(super) fn apply_with_claims(&mut self, claims: &[Claim], command: &Command) -> Result<()> {
        let mut is_in_place =
            !matches!(command, Command::Material { .. } | Command::Allocate { .. });
        for claim in claims {
            is_in_place &= match claim.ticket {
                Some(_) => self.slot_of(claim)? == Some(claim.id),
                None => !claim.is_distinct && self.palette().get(claim.id) == Some(&claim.material),
            };
        }
        if is_in_place {
            return self.apply(command);
        }
        self.with_layers(|this| {
            if let Some((base, count)) = this.content.catalog.run_of(command)? {
                return this.apply_to_run(claims, command.clone(), base, count);
            }
            let admitted = claims.iter().map(|&claim| Ok((claim.id, this.admit(claim)?)));
            let slots = admitted.collect::<Result<_>>()?;
            this.apply_renumbered(command, &slots).and_then(|()| this.settle())
        })
    }

    /// The slot that a claim stands for, if it has been given one.
    fn slot_of(&mut self, claim: &Claim) -> Result<Option<MaterialId>> {
        // A host may send a command back to a peer that has not rolled it back.
        let own = self.state.observers().unconfirmed().claim(claim.id);
        let is_echo = claim.ticket.is_some() && own.is_some_and(|own| own.ticket == claim.ticket);
        Ok(self.content.catalog.redeem(claim)?.or(is_echo.then_some(claim.id)))
    }

    fn apply_renumbered(
        &mut self,
        command: &Command,
        slots: &HashMap<MaterialId, MaterialId>,
    ) -> Result<()> {
        match command {
            Command::Material { id, .. } if slots.contains_key(id) => Ok(()),
            Command::Patch(pack) => self.merge_pack_with(pack, Remapping::of(slots.clone())),
            Command::OnLayer { layer, command } if matches!(**command, Command::Patch(_)) => {
                self.on_layer(*layer, |this| this.apply_renumbered(command, slots))
            }
            _ => {
                let mut command = command.clone();
                command.visit_materials(&mut |id| *id = slots.get(id).copied().unwrap_or(*id));
                self.apply(&command)
            }
        }
    }

    /// An instance or a range needs its materials in consecutive slots, so they move together.
    fn apply_to_run(
        &mut self,
        claims: &[Claim],
        mut command: Command,
        base: MaterialId,
        count: usize,
    ) -> Result<()> {
        let own = match &command {
            Command::Allocate { key, .. } => match self.palette().ranges().get(key)? {
                // A key that a peer has allocated at the same time keeps the run that it got first.
                Some(range) => {
                    let own = range.base;
                    let members = self.members(claims, base, count)?;
                    self.issue_tickets(&members, own).map(|()| own)?
                }
                None => self.admit_run(claims, base, count, false)?,
            },
            _ => self.admit_run(claims, base, count, true)?,
        };
        command.move_run(own);
        self.apply(&command)
    }

    /// The base of the run that stands for one of the sender's. If it cannot stay where it is, it goes to
    /// an equal run where it `may_share`, or else to the first free one.
    fn admit_run(
        &mut self,
        claims: &[Claim],
        base: MaterialId,
        count: usize,
        may_share: bool,
    ) -> Result<MaterialId> {
        let members = self.members(claims, base, count)?;
        // Only the host's order may join this world's own material to another. A replay could join two that
        // the order then keeps apart, and the history would no longer know which voxels were whose.
        let unconfirmed = self.state.observers().unconfirmed();
        let stays_apart = |claim: Claim| {
            claim.is_distinct || self.origin == Origin::Replay && unconfirmed.has_drawn(&claim)
        };
        let new = members.iter().filter(|member| member.slot.is_none());
        let is_distinct = new.filter_map(|member| member.claim).any(stays_apart);
        let palette = self.palette();
        let implied_base = |(member, offset): (&Member, u16)| {
            MaterialId::new(member.slot?.get().checked_sub(offset)?).ok()
        };
        let wish = members.iter().zip(0..).find_map(implied_base).unwrap_or(base);
        let fits = |(member, id): (&Member, MaterialId)| match member.slot {
            Some(slot) => slot == id,
            None => palette.get(id).is_none_or(|own| !is_distinct && *own == member.material),
        };
        let own = if run(wish, count).is_ok_and(|ids| members.iter().zip(ids).all(fits)) {
            wish
        } else {
            let materials = Vec::from_iter(members.iter().map(|member| member.material));
            let equal = (may_share && !is_distinct).then(|| palette.find_run(&materials)).flatten();
            equal.map_or_else(|| palette.free_run(MaterialId::AIR, count), Ok)?
        };
        for (&Member { material, .. }, id) in members.iter().zip(run(own, count)?) {
            self.perform(&Command::Material { id, material })?;
        }
        self.issue_tickets(&members, own).map(|()| own)
    }

    fn members(&mut self, claims: &[Claim], base: MaterialId, count: usize) -> Result<Vec<Member>> {
        let claims = HashMap::<_, _>::from_iter(claims.iter().map(|&claim| (claim.id, claim)));
        let member = |id| {
            let claim = claims.get(&id).copied();
            let slot = claim.map_or(Ok(Some(id)), |claim| self.slot_of(&claim))?;
            let known = slot.and_then(|slot| self.palette().get(slot).copied());
            let material = known.or(claim.map(|it| it.material));
            Ok(Member { claim, slot, material: material.ok_or(Error::UnknownMaterial(id))? })
        };
        run(base, count)?.map(member).collect()
    }

    /// Notes that the members of a run are in the slots from `base` on.
    fn issue_tickets(&mut self, members: &[Member], base: MaterialId) -> Result<()> {
        let tickets = members.iter().filter_map(|member| member.claim?.ticket);
        let seed = tickets.reduce(|seed, ticket| mix(seed) ^ ticket);
        let table = &mut self.content.catalog.tickets;
        for ((member, slot), offset) in members.iter().zip(run(base, members.len())?).zip(1..) {
            let number = match member.slot {
                None => member.claim.and_then(|claim| claim.ticket),
                Some(known) if known == slot => None,
                // It had to be copied. Its sender claims the copy by a ticket that every peer arrives at.
                Some(_) => match seed.map(|it| hash(it, offset, 0) % Claim::TICKET_LIMIT) {
                    Some(number) if table.get(number_key(number))?.is_none() => Some(number),
                    _ => None,
                },
            };
            number.map_or(Ok(()), |number| table.insert(Ticket { number, slot }))?;
        }
        Ok(())
    }
}
