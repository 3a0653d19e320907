//! What a command says of a material id that may stand for another slot on a peer.

use std::sync::Arc;

use budwood_octree::MaterialId;
use serde::{Deserialize, Serialize};

use super::forms::MaterialForm;
use crate::error::Result;
use crate::palette::Material;
use crate::text::Whole;

/// A slot that the sender of a command has filled, and that a peer may have filled at the same time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Claim {
    /// The slot, as the sender has it.
    pub id: MaterialId,
    /// What it holds there.
    pub material: Material,
    /// A number that no other claim has. It finds the slot that this one was first given, whatever that
    /// looks like by then. Without one, the slot is found by its material.
    pub ticket: Option<u64>,
    /// Whether it must not be given a slot that holds an equal material, since the sender tells them apart.
    pub is_distinct: bool,
}

impl Claim {
    /// Tickets stay below this, so that a relay that reads JSON numbers as floats keeps them.
    pub(crate) const TICKET_LIMIT: u64 = 1 << 53;

    /// A claim without a ticket, which any slot with an equal material meets.
    pub fn new(id: MaterialId, material: Material) -> Self {
        Self { id, material, ticket: None, is_distinct: false }
    }
}

/// The claims of one command.
pub(super) type Claims = Arc<[Claim]>;

/// The keys of a claim.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ClaimForm {
    material: MaterialForm,
    #[serde(skip_serializing_if = "Option::is_none")]
    ticket: Option<Whole<u64>>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    distinct: bool,
}

impl ClaimForm {
    pub(super) fn list(claims: &[Claim]) -> Vec<Self> {
        let form = |claim: &Claim| Self {
            material: MaterialForm::of(&claim.id, &claim.material),
            ticket: claim.ticket.map(Whole),
            distinct: claim.is_distinct,
        };
        claims.iter().map(form).collect()
    }

    pub(super) fn claims(forms: Vec<Self>) -> Result<Claims> {
        let claim = |form: Self| {
            let (id, material) = form.material.fields()?;
            let ticket = form.ticket.map(|Whole(number)| number);
            Ok(Claim { id, material, ticket, is_distinct: form.distinct })
        };
        forms.into_iter().map(claim).collect()
    }
}
