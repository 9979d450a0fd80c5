pub trait Notes {}
