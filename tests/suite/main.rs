//! Tests of the `nimply` command, a module an area. They share one binary, because each binary costs a link.

mod support;
