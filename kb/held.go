package kb

// Held makes a listed file a vfs.Holder.
func (f *file) Held() ([]byte, bool) {
	if f.IsDir() || f.Opaque() {
		return nil, false
	}
	data, _, current := f.dir.fs.cachedText(f)
	return data, current
}
