package review

// ModelState says whether a server's embedding model is at work.
type ModelState string

// In every state but ModelReady, searches go by words.
const (
	ModelOff     ModelState = "off"
	ModelLoading ModelState = "loading"
	ModelReady   ModelState = "ready"
	ModelFailed  ModelState = "failed"
)

// ModelStates lists every state.
var ModelStates = []ModelState{ModelOff, ModelLoading, ModelReady, ModelFailed}

// ModelStatus is one server's embedding model.
type ModelStatus struct {
	Name  string
	State ModelState
	// Pending counts the claims that the model has yet to read.
	Pending int
	// Detail is how far a download is, or why the model failed. It may name the
	// server's folders, so it is for admins.
	Detail string
}
