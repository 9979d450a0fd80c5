impl crate::agents::conversations::Conversations for super::Codex {}
