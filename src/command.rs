//! Writes the commands that hints suggest, so that they are safe to paste into a shell.

/// A kubectl command in a namespace, between backticks, that is safe to paste.
pub fn kubectl(namespace: &str, arguments: &[&str]) -> String {
    command(&[&["kubectl", "-n", namespace], arguments].concat())
}

/// Any command, between backticks.
pub fn command(words: &[&str]) -> String {
    let words = words.iter().copied().map(shell_word);
    format!("`{}`", Vec::from_iter(words).join(" "))
}

/// A name from a cluster needs no quotes, but one from a file can be anything.
fn shell_word(text: &str) -> String {
    let is_safe = |byte: u8| byte.is_ascii_alphanumeric() || b"-_./".contains(&byte);
    if !text.is_empty() && text.bytes().all(is_safe) {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}
