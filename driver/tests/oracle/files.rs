//! Files, which are kept in memory. A handle is an index into the open ones.

use std::collections::HashMap;

use super::Machine;
use super::arithmetic::words_of;
use super::library::real_text;

const NOT_OPEN: i32 = -1;
const CONSOLE: usize = 1;
const UNSHARED: i32 = -1;
/// The modes are read, write and append: first for text, and then for data.
const TEXT_MODES: i32 = 3;

#[derive(Clone, Default)]
struct Stream {
    name: Vec<u8>,
    position: usize,
    holds_data: bool,
}

pub struct Files {
    contents: HashMap<Vec<u8>, Vec<u8>>,
    open: Vec<Stream>,
}

impl Files {
    /// Standard error and the console are open, and standard input is the file without a name.
    pub fn new(input: &[u8]) -> Self {
        let contents = HashMap::from([(Vec::new(), input.into()), (b"/dev/stderr".into(), Vec::new())]);
        Files { contents, open: vec![Stream { name: b"/dev/stderr".into(), ..Stream::default() }, Stream::default()] }
    }

    /// Nothing, if there is no such file to read or append to, or no such folder: there are none.
    fn stream(&mut self, name: Vec<u8>, mode: i32) -> Option<Stream> {
        let position = match mode % TEXT_MODES {
            _ if name.contains(&b'/') => None,
            0 => self.contents.contains_key(&name).then_some(0),
            1 => Some(self.contents.entry(name.clone()).insert_entry(Vec::new()).get().len()),
            _ => self.contents.get(&name).map(Vec::len),
        }?;
        Some(Stream { name, position, holds_data: mode >= TEXT_MODES })
    }

    fn rest(&self, file: usize) -> &[u8] {
        self.contents[&self.open[file].name].get(self.open[file].position..).unwrap_or_default()
    }

    fn read(&mut self, file: usize, most: usize) -> Vec<u8> {
        let bytes: Vec<_> = self.rest(file).iter().copied().take(most).collect();
        self.open[file].position += bytes.len();
        bytes
    }

    /// Skips white space, and reads the longest number there is.
    fn read_text<T: std::str::FromStr>(&mut self, file: usize) -> Option<T> {
        self.read(file, self.rest(file).len() - self.rest(file).trim_ascii_start().len());
        let word = self.rest(file).split(u8::is_ascii_whitespace).next()?;
        let parse = |length| Some((length, str::from_utf8(&word[..length]).ok()?.parse().ok()?));
        let (length, number) = (1..=word.len()).rev().find_map(parse)?;
        self.read(file, length);
        Some(number)
    }

    fn read_data<const BYTES: usize>(&mut self, file: usize) -> Option<[u8; BYTES]> {
        self.read(file, BYTES).try_into().ok()
    }
}

impl Machine<'_> {
    fn pop_file(&mut self) -> usize {
        self.b.pop() as usize
    }

    /// Pops the file. A data file gets `data`, and any other `text`.
    fn write(&mut self, text: &[u8], data: &[u8]) {
        let file = self.pop_file();
        if file == CONSOLE {
            return self.output.extend(text);
        }
        let stream = &mut self.files.open[file];
        let (bytes, contents) =
            (if stream.holds_data { data } else { text }, self.files.contents.get_mut(&stream.name).unwrap());
        let span = stream.position..stream.position + bytes.len();
        contents.resize(contents.len().max(span.end), 0);
        stream.position = span.end;
        contents[span].copy_from_slice(bytes);
    }

    pub fn file_function(&mut self, name: &str) {
        match name {
            "file_write_char" => {
                let byte = [self.b.pop() as u8];
                self.write(&byte, &byte);
            }
            "file_write_int" => {
                let int = self.b.pop();
                self.write(int.to_string().as_bytes(), &int.to_le_bytes());
            }
            "clean_write_real" => {
                let real = self.pop_real();
                self.write(real_text(real).as_bytes(), &real.to_le_bytes());
            }
            "clean_write_string" => {
                let bytes = self.pop_string();
                self.write(&bytes, &bytes);
            }
            "clean_write_substring" => {
                let bytes = &self.pop_string()[self.b.pop() as usize..][..self.b.pop() as usize];
                self.write(bytes, bytes);
            }
            "clean_read_substring" => {
                let (string, start, count, file) = (self.a.pop(), self.b.pop(), self.b.pop(), self.pop_file());
                let bytes = self.files.read(file, count as usize);
                self.heap[string].b[1 + start as usize..]
                    .iter_mut()
                    .zip(&bytes)
                    .for_each(|(word, &byte)| *word = byte.into());
                self.b.push(bytes.len() as i32);
            }
            "clean_open_file" => {
                let (name, mode) = (self.pop_string(), self.b.pop_all(2)[0]);
                let stream = self.files.stream(name, mode);
                self.b.push(if stream.is_some() { self.files.open.len() as i32 } else { NOT_OPEN });
                self.files.open.extend(stream);
            }
            _ => {
                let file = self.pop_file();
                let results = self.on_file(name, file);
                self.b.push_all(&results);
            }
        }
    }

    /// A function whose first argument is the file.
    fn on_file(&mut self, name: &str, file: usize) -> Vec<i32> {
        let files = &mut self.files;
        match name {
            "clean_close_file" | "clean_flush_file" => vec![(file as i32 != NOT_OPEN).into()],
            "clean_file_failed" => vec![(file as i32 == NOT_OPEN).into()],
            "clean_file_ended" => vec![files.rest(file).is_empty().into()],
            "clean_file_position" | "clean_share_file" => vec![files.open[file].position as i32],
            "clean_reopen_file" => {
                files.open[file] = files.stream(files.open[file].name.clone(), self.b.pop()).unwrap();
                vec![true.into()]
            }
            "clean_seek_file" => {
                let (offset, stream) = (self.b.pop(), &mut files.open[file]);
                let origin = [0, stream.position, files.contents[&stream.name].len()][self.b.pop() as usize];
                vec![
                    origin
                        .checked_add_signed(offset as isize)
                        .map(|position| stream.position = position)
                        .is_some()
                        .into(),
                ]
            }
            "clean_resume_file" => {
                let position = self.b.pop();
                if position != UNSHARED {
                    files.open[file].position = position as usize;
                }
                Vec::new()
            }
            "clean_read_char" => vec![files.read_data(file).map_or(-1, |[byte]| byte.into())],
            "clean_read_int" => {
                let int = if files.open[file].holds_data {
                    files.read_data(file).map(i32::from_le_bytes)
                } else {
                    files.read_text(file)
                };
                vec![int.is_some().into(), int.unwrap_or(0)]
            }
            "clean_read_real" => {
                let real = if files.open[file].holds_data {
                    files.read_data(file).map(f64::from_le_bytes)
                } else {
                    files.read_text(file)
                };
                [&[real.is_some().into()], &words_of(real.unwrap_or(0.0))[..]].concat()
            }
            "clean_read_string" | "clean_read_line" => {
                let line = files.rest(file).split_inclusive(|&byte| byte == b'\n').next().map_or(0, <[u8]>::len);
                let bytes = files.read(file, if name == "clean_read_line" { line } else { self.b.pop() as usize });
                self.push_string(bytes);
                Vec::new()
            }
            _ => panic!("the oracle cannot call `{name}`"),
        }
    }
}
