//! The only code that speaks HTTP to a site, and that says what a reply proves.

pub mod transport;
