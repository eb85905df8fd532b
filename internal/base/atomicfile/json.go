package atomicfile

import "encoding/json"

// WriteJSON is Write for a value, as indented JSON with a final newline.
func WriteJSON[T any](name string, value T) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return Write(name, append(data, '\n'))
}
