//! Environment variables that choose among a few words.

use crate::error::{Result, error};

/// The meaning of the variable's value, or `None` if it is unset or empty.
pub fn choice<T: Copy>(variable: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
    let Some(value) = text(variable) else { return Ok(None) };
    match choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(&value)) {
        Some(&(_, meaning)) => Ok(Some(meaning)),
        None => {
            let words: Vec<_> = choices.iter().map(|(word, _)| format!("`{word}`")).collect();
            Err(error!(InvalidInput, "{variable} is `{value}`, but must be {}", words.join(" or ")))
        }
    }
}

/// The variable's value without space around it, or `None` if that leaves nothing.
pub fn text(variable: &str) -> Option<String> {
    let value = std::env::var_os(variable)?.to_string_lossy().trim().to_owned();
    (!value.is_empty()).then_some(value)
}
