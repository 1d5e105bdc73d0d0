package redact

// ForgetAnswers empties the memos, as they are when the program starts.
func ForgetAnswers() { meanings, treatments, cleanIdentifiers, noted = memo{}, memo{}, memo{}, memo{} }
