//! The rules of `docs/architecture.md` that a reading of the source can check.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::support::{read, root};

/// A module's path, such as `["live", "guards", "deletion"]`.
type Module = Vec<String>;

/// The code of each file below `folder`, without comments and tests.
fn files_in(folder: &Path, module: &[String], found: &mut BTreeMap<Module, String>) {
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let inner = match name {
            "bin" => continue,
            "mod" | "lib" => module.to_vec(),
            _ => [module, &[name.into()]].concat(),
        };
        if path.is_dir() {
            files_in(&path, &inner, found);
        } else {
            let text = read(&path);
            let lines = text.lines().take_while(|line| *line != "#[cfg(test)]");
            let code: Vec<_> = lines
                .filter(|line| !line.trim().starts_with("//"))
                .collect();
            found.insert(inner, code.join("\n"));
        }
    }
}

fn library() -> BTreeMap<Module, String> {
    let mut files = BTreeMap::new();
    files_in(&root().join("src"), &[], &mut files);
    files
}

/// Expands `a::{b, c::d}` to `a::b` and `a::c::d`.
fn expand(tree: &str) -> Vec<Module> {
    let (mut paths, mut prefixes, mut path) = (Vec::new(), Vec::new(), Module::new());
    for piece in tree.split_inclusive(['{', '}', ',', ';']) {
        let (text, end) = piece.split_at(piece.len() - 1);
        let text = text.split(" as ").next().unwrap().trim();
        path.extend(
            text.split("::")
                .filter(|name| !name.is_empty())
                .map(String::from),
        );
        if end == "{" {
            prefixes.push(path.clone());
            continue;
        }
        if !text.is_empty() {
            paths.push(path.clone());
        }
        if end == "}" {
            prefixes.pop();
        }
        path = prefixes.last().cloned().unwrap_or_default();
    }
    paths
}

/// What a file's `use` lines name, as paths from the crate's root.
fn imports(module: &Module, code: &str) -> Vec<Module> {
    let mut paths = Vec::new();
    for statement in code.split_inclusive(';') {
        let Some((_, tree)) = statement.split_once("use ") else {
            continue;
        };
        for path in expand(tree) {
            let ups = path.iter().take_while(|name| *name == "super").count();
            paths.push(match path[0].as_str() {
                "crate" => path[1..].to_vec(),
                _ => [&module[..module.len() - ups], &path[ups..]].concat(),
            });
        }
    }
    paths
}

/// The file that defines an item, past every re-export.
fn home(path: &[String], files: &BTreeMap<Module, String>) -> Module {
    let length = (0..=path.len())
        .rfind(|n| files.contains_key(&path[..*n]))
        .unwrap();
    let module = path[..length].to_vec();
    let is_table_of_contents = files[&module].contains("mod ");
    let reexport = imports(&module, &files[&module])
        .into_iter()
        .find(|import| import.last() == path.get(length) && import != path);
    match reexport {
        Some(target) if is_table_of_contents => home(&target, files),
        _ => module,
    }
}

fn dependencies() -> BTreeMap<Module, BTreeSet<Module>> {
    let files = library();
    let of_file = |module: &Module| {
        let mut used: BTreeSet<_> = imports(module, &files[module])
            .iter()
            .map(|path| home(path, &files))
            .collect();
        used.remove(module);
        (module.clone(), used)
    };
    files.keys().map(of_file).collect()
}

#[test]
fn no_files_import_each_other_directly_or_in_a_circle() {
    let mut left = dependencies();
    let rule: Module = ["rules", "check", "source"].map(String::from).into();
    let view: Module = ["rules", "manifest", "oci_repository"]
        .map(String::from)
        .into();
    assert!(left[&rule].contains(&view));
    // Take away every file that uses none of the rest, or that none of the rest uses.
    while let Some(free) = left
        .iter()
        .find(|(file, used)| {
            used.iter().all(|other| !left.contains_key(other))
                || left.values().all(|used| !used.contains(*file))
        })
        .map(|(file, _)| file.clone())
    {
        left.remove(&free);
    }
    let circle: Vec<_> = left.keys().map(|module| module.join("/")).collect();
    assert!(circle.is_empty(), "these import each other: {circle:?}");
}

#[test]
fn a_layer_uses_only_those_above_it() {
    let lib = read("src/lib.rs");
    let order: Vec<&str> = lib
        .lines()
        .filter_map(|line| {
            line.trim_start_matches("pub ")
                .strip_prefix("mod ")?
                .strip_suffix(';')
        })
        .collect();
    let rank = |module: &Module| order.iter().position(|name| *name == module[0]).unwrap();
    for (file, used) in dependencies() {
        if file.is_empty() {
            continue;
        }
        for other in &used {
            assert!(rank(other) <= rank(&file), "{file:?} uses {other:?}");
        }
    }
}

/// Go programs and forms show the same messages, and have neither flags nor commands.
#[test]
fn the_library_names_no_flag_or_command() {
    for (module, code) in library() {
        for line in code.lines() {
            let names_flag = line
                .split("--")
                .skip(1)
                .any(|rest| rest.starts_with(|first: char| first.is_ascii_lowercase()));
            assert!(
                !names_flag && !line.contains("gpu-pool "),
                "{module:?}: {line}"
            );
        }
    }
}
