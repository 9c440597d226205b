//! A file as lines, which the parser and its diagnostics must count alike.

/// The lines of a file, without a byte-order mark or line endings.
pub(crate) fn source_lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    bytes.split_inclusive(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end)
}
