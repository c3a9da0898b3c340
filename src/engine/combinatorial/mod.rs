//! Grundy numbers and Conway values.
