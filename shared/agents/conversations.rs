pub trait Conversations {}
