//! Which of the package's exceptions each of the library's errors becomes.

use budwood::formats::{self, Problem};
use budwood::{mesh, octree, vk, world};
use pyo3::prelude::*;

pyo3::import_exception!(budwood.errors, InvalidInput);
pyo3::import_exception!(budwood.errors, FileError);
pyo3::import_exception!(budwood.errors, LimitError);
pyo3::import_exception!(budwood.errors, DeviceError);

pub(crate) type Result<T, E = Failure> = std::result::Result<T, E>;

/// An exception that `?` can make of any error, on any thread.
pub(crate) struct Failure(PyErr);

/// Makes an exception of a message.
type Class = fn(String) -> PyErr;

pub(crate) fn invalid(problem: impl ToString) -> Failure {
    Failure(InvalidInput::new_err(problem.to_string()))
}

pub(crate) fn too_large(problem: impl ToString) -> Failure {
    Failure(LimitError::new_err(problem.to_string()))
}

fn of_octree(error: &octree::Error) -> Class {
    use octree::Error::{File, MemoryFull, OverBudget, RayTooLong};
    match error {
        File(_) => FileError::new_err,
        MemoryFull | OverBudget { .. } | RayTooLong(_) => LimitError::new_err,
        _ => InvalidInput::new_err,
    }
}

fn of_world(error: &world::Error) -> Class {
    use world::Error::{
        AtLine, Io, Malformed, Octree, PaletteFull, TooMuchToGenerate, TooMuchToMerge,
    };
    match error {
        Octree(cause) => of_octree(cause),
        AtLine { cause, .. } => of_world(cause),
        Io(_) | Malformed { .. } => FileError::new_err,
        PaletteFull | TooMuchToGenerate { .. } | TooMuchToMerge { .. } => LimitError::new_err,
        _ => InvalidInput::new_err,
    }
}

fn of_mesh(error: &mesh::Error) -> Class {
    use mesh::Error::{Octree, TooLarge, TooManyDistances, TooWide};
    match error {
        Octree(cause) => of_octree(cause),
        TooLarge | TooManyDistances(_) | TooWide(_) => LimitError::new_err,
        _ => InvalidInput::new_err,
    }
}

fn of_problem(problem: &Problem, message: String) -> Failure {
    let class: Class = match problem {
        Problem::World(cause) => return with_cause(cause, message),
        Problem::Octree(cause) => of_octree(cause),
        Problem::Mesh(cause) => of_mesh(cause),
        Problem::Io(_) | Problem::Malformed { .. } | Problem::AtLine { .. } => FileError::new_err,
        Problem::TooMany { .. } => LimitError::new_err,
        _ => InvalidInput::new_err,
    };
    Failure(class(message))
}

/// A generator's own exception comes back as it was raised, with its traceback.
fn with_cause(error: &world::Error, message: String) -> Failure {
    match error {
        world::Error::Chunk { cause, .. } => with_cause(cause, message),
        world::Error::Generator(cause) if let Some(raised) = cause.downcast_ref::<PyErr>() => {
            Failure(Python::attach(|py| raised.clone_ref(py)))
        }
        _ => Failure(of_world(error)(message)),
    }
}

impl From<octree::Error> for Failure {
    fn from(error: octree::Error) -> Self {
        Self(of_octree(&error)(error.to_string()))
    }
}

impl From<world::Error> for Failure {
    fn from(error: world::Error) -> Self {
        with_cause(&error, error.to_string())
    }
}

impl From<mesh::Error> for Failure {
    fn from(error: mesh::Error) -> Self {
        Self(of_mesh(&error)(error.to_string()))
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        of_problem(&problem, problem.to_string())
    }
}

impl From<formats::Error> for Failure {
    fn from(error: formats::Error) -> Self {
        of_problem(error.problem(), error.to_string())
    }
}

impl From<vk::Error> for Failure {
    fn from(error: vk::Error) -> Self {
        match error {
            vk::Error::Octree(cause) => cause.into(),
            vk::Error::World(cause) => cause.into(),
            _ => Self(DeviceError::new_err(error.to_string())),
        }
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        // The text was made of keyword arguments, so a place in it would tell the caller nothing.
        let message = error.to_string();
        invalid(message.rsplit_once(" at line ").map_or(&*message, |(problem, _)| problem))
    }
}

impl From<numpy::AsSliceError> for Failure {
    fn from(error: numpy::AsSliceError) -> Self {
        invalid(error)
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Failure> for PyErr {
    fn from(Failure(error): Failure) -> Self {
        error
    }
}
