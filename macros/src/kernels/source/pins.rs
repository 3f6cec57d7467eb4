//! Where clang's expansion of a macro is written into the text, a device must not give that macro
//! another meaning unnoticed.

use std::collections::BTreeSet;

use clang::TranslationUnit;

use super::compiler::Compiler;
use super::edits::Edits;
use super::edits::span;
use super::lexer::Lexed;

/// Edits that turn each definition that clang skipped into an error, for the macros among `words`
/// and all that those use. `load_with` cannot set them either. `unit` was parsed from `text`.
pub fn pin_macros(
    compiler: &Compiler,
    unit: &TranslationUnit,
    text: &str,
    mut words: BTreeSet<String>,
) -> Result<Edits, String> {
    let main = unit.get_file(&compiler.main);
    let skipped = unit.get_skipped_ranges().into_iter();
    let skipped: Vec<_> =
        skipped.filter(|it| it.get_start().get_file_location().file == main).map(span).collect();
    let mut edits = Edits::default();
    let mut unvisited = Lexed::new(compiler, text)?.directives;
    while let Some(index) =
        unvisited.iter().position(|it| it.defined_macro().is_some_and(|it| words.contains(it)))
    {
        let definition = unvisited.swap_remove(index);
        if skipped.iter().any(|range| range.contains(&definition.range.start)) {
            let name = &definition.words[0];
            edits.replace(
                definition.range,
                format!("#error \"`{name}` must be the same on every device: choose it with `define(...)`\""),
            );
        } else {
            words.extend(definition.words);
        }
    }
    let is_name = |word: &&String| word.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    for name in words.iter().filter(is_name) {
        let refusal =
            format!("`{name}` is fixed when the crate compiles: choose it with `define(...)`");
        edits.insert(
            text.len(),
            format!("\n#ifdef hetero_value_of_{name}\n#error \"{refusal}\"\n#endif\n"),
        );
    }
    Ok(edits)
}
