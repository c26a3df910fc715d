//! A command's options, as most programs read them.

pub struct Arguments<'a>(pub &'a [String]);

impl<'a> Arguments<'a> {
    pub fn options(&self) -> impl Iterator<Item = &'a str> {
        self.0
            .iter()
            .map(String::as_str)
            .take_while(|word| *word != "--")
            .filter(|word| word.starts_with('-'))
    }

    pub fn has(&self, option: &str) -> bool {
        self.options().any(|word| word == option)
    }

    /// Any beginning of a long option stands for it.
    pub fn has_long(&self, option: &str) -> bool {
        self.options().any(|word| word.len() > 2 && option.starts_with(word))
    }

    pub fn has_letter(&self, letter: char) -> bool {
        self.options().any(|word| !word.starts_with("--") && word.contains(letter))
    }

    /// Like [`Self::has_letter`], where the letters in `with_value` take the rest of their word as a value.
    pub fn has_flag(&self, letter: char, with_value: &[char]) -> bool {
        let flags = self
            .options()
            .filter(|word| !word.starts_with("--"))
            .filter_map(|word| word.split(with_value).next());
        flags.into_iter().any(|flags| flags.contains(letter))
    }

    /// From the first word that is no option, no option's value and no `+toolchain`.
    pub fn after_options(&self, with_value: &[&str]) -> &'a [String] {
        let mut rest = self.0;
        while let Some(word) = rest.first().filter(|word| word.starts_with(['-', '+'])) {
            rest = rest.get(1 + usize::from(with_value.contains(&word.as_str()))..).unwrap_or_default();
        }
        rest
    }
}
