pub const COMMANDS: &[super::Command] = &[];
