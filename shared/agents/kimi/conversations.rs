impl crate::agents::conversations::Conversations for super::Kimi {}
