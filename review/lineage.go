package review

// Via is how a session came to be exposed.
type Via string

// The steps of a path.
const (
	ViaWrote     Via = "wrote"
	ViaConfirmed Via = "confirmed"
	ViaGiven     Via = "given"
	// ViaFile is a claim that stands in the repository's instruction file.
	ViaFile Via = "file"
	// ViaParent and ViaPerson are inherited from a known parent, or for want of
	// one from another session of the same person.
	ViaParent Via = "parent"
	ViaPerson Via = "person"
	// These are echoes whatever the log says.
	ViaID           Via = "by_id"
	ViaUnattributed Via = "unattributed"
	ViaSecondAnswer Via = "second_answer"
	// ViaPastWork retold a transcript, whose session may have known the claim.
	ViaPastWork Via = "past_work"
	// ViaFold confirmed other words, which only their writer matched to this claim.
	ViaFold Via = "fold"
)

// Step is one link of an exposure: Session met Claim, or inherited from From.
// When a given claim is not the one in question, From is its writer.
type Step struct {
	Via     Via       `json:"via"`
	Session SessionID `json:"session"`
	Claim   ClaimID   `json:"claim,omitempty"`
	From    SessionID `json:"from,omitempty"`
}

// Contact is a session's first meeting with a claim by one means.
type Contact struct {
	Moment
	Claim ClaimID
	Via   Via
	// Source is where the claim came from. Only Log.Received fills it in.
	Source Moment
}

// Writing is a claim and the moment at which its session wrote it.
type Writing struct {
	Moment
	Claim ClaimID
}

// ChildSession is a session that took on another's exposure at a moment: its Parent's,
// or with no Parent that of all its Person's sessions.
type ChildSession struct {
	Moment
	Parent SessionID
	Person PersonID
}

// Log is the record that lineage is computed from. Every method takes a batch,
// so that a walk costs a few queries for each hop.
type Log interface {
	// Contacts lists how the sessions, or with nil all sessions, met the claims.
	Contacts(claims []ClaimID, sessions []SessionID) ([]Contact, error)
	// Recipients goes through the sessions that were given the claims or read them
	// in a file. That can be most of the log, so it makes no list, and it may leave
	// out a contact when it has given that session's walk an earlier one.
	Recipients(claims []ClaimID, each func(Contact)) error
	// Received lists what the sessions were given that was written after since.
	Received(sessions []SessionID, since Seq) ([]Contact, error)
	// Written lists what the sessions wrote after since.
	Written(sessions []SessionID, since Seq) ([]Writing, error)
	// Inheritances lists what the sessions inherited after since.
	Inheritances(sessions []SessionID, since Seq) ([]ChildSession, error)
	// Children lists the children of the sessions.
	Children(sessions []SessionID) ([]ChildSession, error)
	// People says whose the sessions are.
	People(sessions []SessionID) (map[SessionID]PersonID, error)
	// Orphans lists a person's children without a parent after since, oldest first.
	Orphans(person PersonID, since Seq) ([]ChildSession, error)
	// Active lists a person's sessions that did anything between two points.
	Active(person PersonID, since, until Seq) ([]SessionID, error)
}

// Family is a claim with its rewordings. Nothing before Since was exposed to it.
type Family struct {
	Claims []ClaimID
	Since  Seq
	// Reach is roughly how many sessions were given it. It only guides a search.
	Reach int
}
