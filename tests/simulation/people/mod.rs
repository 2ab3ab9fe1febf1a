//! Authors change files, editors change the site, and operators commit decisions.

pub mod article;
pub mod authors;
pub mod editors;
pub mod operators;
