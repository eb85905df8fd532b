package draft

import "sync"

const maxRecentBytes = 8 << 20

// recent has the blobs that this process has lately read from another machine, since
// each search reads every draft. A blob's name fixes its bytes, so none goes stale.
var recent recentBlobs

type recentBlobs struct {
	mu    sync.Mutex
	blobs map[Blob][]byte
	size  int
}

func (r *recentBlobs) get(blob Blob) ([]byte, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	data, ok := r.blobs[blob]
	return data, ok
}

func (r *recentBlobs) put(blob Blob, data []byte) {
	if len(data) > maxRecentBytes/4 {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.blobs == nil || r.size+len(data) > maxRecentBytes {
		r.blobs, r.size = map[Blob][]byte{}, 0
	}
	r.blobs[blob] = data[:len(data):len(data)]
	r.size += len(data) + len(blob)
}
