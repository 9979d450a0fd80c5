impl crate::agents::notes::Notes for super::Kimi {}
