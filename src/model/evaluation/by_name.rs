//! The map in which results are kept and stored.

use indexmap::IndexMap;

/// Values by their names, in the order in which they were added. The stored JSON keeps that order.
pub type ByName<T> = IndexMap<String, T>;
