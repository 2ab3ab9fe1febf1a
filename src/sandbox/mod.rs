//! A stand-in WordPress and a fault proxy, for `demo`, `drill` and tests.
