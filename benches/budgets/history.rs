use crate::lab::Lab;
pub fn fill(_: &Lab, _: usize, _: usize) {}
pub fn run() {}
