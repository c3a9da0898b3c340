//! Optimisation.
