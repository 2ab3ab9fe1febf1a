//! What commands do. A job joins the model to the outside, and returns values for a report.

pub mod approve;
pub mod audit;
pub mod check;
pub mod doctor;
pub mod draft;
pub mod forge;
pub mod look_up;
pub mod new;
pub mod plan;
pub mod plugin;
pub mod proposed;
pub mod publish;
pub mod setup;
pub mod show;
pub mod sync;
pub mod workspace;
