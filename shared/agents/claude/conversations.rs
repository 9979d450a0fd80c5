impl crate::agents::conversations::Conversations for super::Claude {}
