//! The inputs that fuzzing has found, in a folder for each parser.

mod parsers;

#[test]
fn what_once_broke_a_parser_no_longer_does() {
    let found = std::fs::read_dir(crate::harness::fixtures().join("fuzz"))
        .unwrap()
        .map(|folder| folder.unwrap());
    let mut count = 0;
    for folder in found {
        for input in std::fs::read_dir(folder.path()).unwrap() {
            parsers::feed(
                folder.file_name().to_str().unwrap(),
                &std::fs::read(input.unwrap().path()).unwrap(),
            );
            count += 1;
        }
    }
    assert!(count > 0);
}
