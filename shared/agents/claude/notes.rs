impl crate::agents::notes::Notes for super::Claude {}
