impl crate::agents::notes::Notes for super::Codex {}
