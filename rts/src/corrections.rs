//! Lines of library code that do not fit Thumb-2 or the C library of 32-bit ARM, and what takes their place.
//!
//! The functions whose names start with `clean_` are in `runtime/adapters.c` and `runtime/platform/linux_adapters.c`.

/// It applies to a version of the file that has all of its lines.
struct Correction {
    /// A module, or the name of a C file.
    file: &'static str,
    lines: &'static [(&'static str, &'static str)],
}

const fn in_file(file: &'static str, lines: &'static [(&'static str, &'static str)]) -> Correction {
    Correction { file, lines }
}

/// In GraphCopy's strings, the header of a thunk may lack the Thumb bit.
const THUNKS_IN_STRINGS: &[(&str, &str)] =
    &[("get_thunk_arity", "pushI 1\n\tor%\n\tget_thunk_arity"), ("get_thunk_desc", "pushI 1\n\tor%\n\tget_thunk_desc")];

const CORRECTIONS: &[Correction] = &[
    in_file("System._Posix", &[(r#"ccall stat "ss:I:A""#, r#"ccall clean_stat "ss:I:A""#)]),
    in_file("System._Posix", &[(r#"ccall readdir "p:p:A""#, r#"ccall clean_readdir "p:p:A""#)]),
    in_file("System._Posix", &[(r#"ccall open "pI:I:A""#, r#"ccall clean_open "pI:I:A""#)]),
    in_file("System._Posix", &[(r#"ccall open "sI:I:A""#, r#"ccall clean_open "sI:I:A""#)]),
    in_file("System._FilePath", &[(r#"ccall realpath "ss:p:A""#, r#"ccall clean_realpath "sS:p:A""#)]),
    in_file("System._Linux", &[(r#"ccall prctl "II:I:A""#, r#"ccall clean_prctl "II:I:A""#)]),
    // The label is in `libraries/_CopyFile.abc`.
    in_file("System._CopyFile", &[("jsr e_System._Linux_ssendfile", "jsr copy_whole_file")]),
    // A 64-bit parameter takes two registers, and an Int has no more bits than the other function takes.
    in_file("Database.SQL._SQLite", &[(r#"ccall sqlite3_bind_int64 "pII:I""#, r#"ccall sqlite3_bind_int "pII:I""#)]),
    // The size of a MYSQL_FIELD, and the offsets of its type and flags, are those of 64-bit systems.
    in_file("Database.SQL.MySQL", &[("pushI 128", "pushI 84"), ("pushI 112", "pushI 76"), ("pushI 100", "pushI 64")]),
    // A message's offset is a 64-bit field, which ARM aligns and x86 does not.
    in_file("Message.Kafka", &[("buildI 28", "buildI 32")]),
    in_file("Message.Kafka", &[("pushI 28", "pushI 32")]),
    in_file(
        "Codec.Compression.Snappy",
        &[
            (r#"ccall snappy_compress "sIs:II""#, r#"ccall clean_snappy_compress "sIS:II""#),
            (r#"ccall snappy_uncompress "sIs:II""#, r#"ccall clean_snappy_uncompress "sIS:II""#),
        ],
    ),
    in_file("graph_copy_with_names", THUNKS_IN_STRINGS),
    in_file("graph_to_string_and_descriptors", THUNKS_IN_STRINGS),
    in_file("graph_to_sapl_string", THUNKS_IN_STRINGS),
    // Of cpm.
    in_file("UtilIO", &[(r#"ccall stat "ss:p""#, r#"ccall clean_stat "ss:p""#)]),
    in_file("cDirectory.c", &[("*pFileSizeHigh = 0;", "*pFileSizeHigh = (long long)gFileStat.st_size >> 32;")]),
];

/// The text of a module's ABC or of a C file, with the corrections for it.
pub fn correct(file: &str, mut text: Vec<u8>) -> Vec<u8> {
    for Correction { lines: wanted, .. } in CORRECTIONS.iter().filter(|correction| correction.file == file) {
        let lines = || text.split_inclusive(|&byte| byte == b'\n');
        if wanted.iter().all(|(old, _)| lines().any(|line| says(line, old))) {
            let new_line = |line: &[u8]| match wanted.iter().find(|(old, _)| says(line, old)) {
                Some((_, new)) => format!("\t{new}\n").into_bytes(),
                None => line.to_vec(),
            };
            text = lines().flat_map(new_line).collect();
        }
    }
    text
}

/// Whether the two differ in white space at most.
fn says(line: &[u8], wanted: &str) -> bool {
    let is_visible = |byte: &u8| !byte.is_ascii_whitespace();
    line.iter().copied().filter(is_visible).eq(wanted.bytes().filter(is_visible))
}

#[cfg(test)]
mod tests {
    use super::correct;

    #[test]
    fn only_a_version_with_all_the_lines_is_corrected() {
        let corrected = |file, text: &str| String::from_utf8(correct(file, text.into())).unwrap();
        let all = "a\n pushI  128\r\n\tpushI 1280\n\tpushI 112\n\tpushI 100\n";
        assert_eq!(corrected("Database.SQL.MySQL", all), "a\n\tpushI 84\n\tpushI 1280\n\tpushI 76\n\tpushI 64\n");
        assert_eq!(corrected("Database.SQL.MySQL", "\tpushI 100\n"), "\tpushI 100\n");
        assert_eq!(corrected("Other", all), all);
    }
}
