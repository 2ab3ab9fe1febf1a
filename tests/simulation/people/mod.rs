//! Everyone but the runners. Each file is one role.

pub mod admins;
pub mod approvers;
pub mod article;
pub mod authors;
pub mod editors;
pub mod maintainers;
pub mod operators;
pub mod pullers;
