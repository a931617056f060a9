package review

import (
	"cmp"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// WebhookID identifies one of a team's chat channels.
type WebhookID int64

// WebhookFormat is the kind of body that an endpoint takes.
type WebhookFormat string

// Mattermost takes FormatSlack too.
const (
	FormatSlack WebhookFormat = "slack"
	FormatTeams WebhookFormat = "teams"
	FormatJSON  WebhookFormat = "json"
)

// EventWebhookChanged records that a chat channel was added or removed.
const EventWebhookChanged EventKind = "webhook_changed"

// Webhook is a team's chat channel, without its secrets.
type Webhook struct {
	ID     WebhookID
	Team   TeamID
	Format WebhookFormat
	// Name is what its owners call it, if they have said.
	Name string
	// Site is as much of the host as may be shown.
	Site string
	// Trusted is set for one that the operator added, which may be at any address.
	Trusted bool
	AddedAt time.Time
}

// Title tells a channel from the team's others, whose URLs are secret and whose sites are often the same.
func (w Webhook) Title() string {
	return cmp.Or(w.Name, "Channel "+strconv.FormatInt(int64(w.ID), 10))
}

const maxWebhookURL = 4000

// NewWebhook checks a URL, and repeats it in no refusal. Only the operator may
// name one that is not public https.
func NewWebhook(by Actor, team TeamID, format WebhookFormat, address string) (Webhook, error) {
	if !slices.Contains([]WebhookFormat{FormatSlack, FormatTeams, FormatJSON}, format) {
		return Webhook{}, BadField("format", "There is no such format.").Try("Use slack, teams or json.")
	}
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" || !validPort(u.Port()) ||
		len(address) > maxWebhookURL || strings.ContainsAny(address, " \t") {
		return Webhook{}, BadField("url", "That is not a webhook's URL.").Try("Copy it whole from the chat service; it starts with https://.")
	}
	host := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	if !by.operator && (u.Scheme != "https" || !publicHost(host)) {
		return Webhook{}, BadField("url", "A webhook that is added here must be a public https address.").
			Try("For another, ask the server's operator to run `hearsay admin webhook add`.")
	}
	if host == "hooks.slack.com" && strings.HasPrefix(u.Path, "/triggers/") {
		return Webhook{}, BadField("url", "That URL starts a Slack workflow, which takes no messages.").Try("Use an incoming webhook's URL.")
	}
	return Webhook{Team: team, Format: format, Site: siteOf(host), Trusted: by.operator}, nil
}

// CleanWebhookName refuses a URL that was pasted into the wrong field, since a name is shown.
func CleanWebhookName(name *string) error {
	if strings.Contains(*name, "://") {
		return BadField("name", "A channel's name is shown, so it cannot be a URL.").Try("Use a name such as #payments-alerts.")
	}
	return CleanLabel("name", name)
}

func validPort(port string) bool {
	n, err := strconv.ParseUint(port, 10, 16)
	return port == "" || err == nil && n > 0
}

// siteOf drops the subdomains, in which some services put the secret.
func siteOf(host string) string {
	if _, err := netip.ParseAddr(host); err == nil {
		return host
	}
	labels := strings.Split(host, ".")
	return strings.Join(labels[max(0, len(labels)-2):], ".")
}

// publicHost refuses early what is plainly not public. What a name leads to is checked at each connection.
func publicHost(host string) bool {
	if addr, err := netip.ParseAddr(host); err == nil {
		return PublicAddress(addr)
	}
	dot := strings.LastIndexByte(host, '.')
	top := host[dot+1:]
	// A name that ends in a number is an address in another spelling.
	return dot > 0 && top != "" && (top[0] < '0' || top[0] > '9') &&
		!slices.Contains([]string{"localhost", "localdomain", "local", "internal", "lan", "home", "corp", "arpa"}, top)
}

// PublicAddress reports whether an address is on the internet, and not this
// machine's, its network's or its cloud's.
func PublicAddress(addr netip.Addr) bool {
	within := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return netip.MustParsePrefix(p).Contains(addr) })
	}
	// An IPv6-only network reaches IPv4 addresses through this prefix.
	if addr = addr.Unmap(); within("64:ff9b::/96") {
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	if addr.Is6() {
		return within("2000::/3") && !within("2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20")
	}
	// The last is Azure's address for its own services, which lies in public space.
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && !within("0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "192.0.2.0/24",
		"192.88.99.0/24", "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "240.0.0.0/4", "168.63.129.16/32")
}

// InChannel stands for whoever reads a team's channel: a member who is in no
// group, and has written nothing.
func InChannel(team TeamID) *Person { return &Person{ID: -1, Roles: map[TeamID]Role{team: RoleMember}} }
