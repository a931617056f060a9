package review

import (
	"net/netip"
	"strings"
	"testing"
)

func TestPublicAddress(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: "93.184.215.14 172.32.0.1 100.128.0.1 2606:2800:21f::1 ::ffff:93.184.215.14 64:ff9b::5db8:d70e",
		false: "127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 192.168.1.1 169.254.169.254 100.100.100.200 168.63.129.16 198.18.0.1 " +
			"224.0.0.1 255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fd00:ec2::254 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1:: 2001::1",
	} {
		for address := range strings.FieldsSeq(addresses) {
			if PublicAddress(netip.MustParseAddr(address)) != want {
				t.Errorf("%s: want %t", address, want)
			}
		}
	}
	if PublicAddress(netip.Addr{}) {
		t.Error("no address is public")
	}
}

func TestOnlyTheOperatorNamesAWebhookThatIsNotPublic(t *testing.T) {
	for _, tc := range []struct {
		urls            string
		owner, operator bool
	}{
		{"https://chat.example.com/SECRET https://SECRET.hooks.example.com:8443/?a=b https://93.184.215.14/SECRET", true, true},
		{"http://chat.example.com/SECRET https://localhost/SECRET https://LOCALHOST./SECRET https://a.localhost/SECRET https://chat/SECRET " +
			"https://chat.internal/SECRET https://10.0.0.1/SECRET https://[::1]/SECRET https://2130706433/SECRET https://0x7f.1/SECRET " +
			"https://example.com@127.0.0.1/SECRET", false, true},
		{"chat.example.com/SECRET file:///SECRET https:///SECRET https://example.com:99999/SECRET https://example.com/%zzSECRET " +
			"https://hooks.slack.com/triggers/SECRET", false, false},
	} {
		for address := range strings.FieldsSeq(tc.urls) {
			for by, want := range map[Actor]bool{As(1): tc.owner, Operator(): tc.operator} {
				w, err := NewWebhook(by, 1, FormatSlack, address)
				if (err == nil) != want || err != nil && strings.Contains(err.Error(), "SECRET") || strings.Contains(w.Site, "secret") {
					t.Errorf("%s by %v: got %+v, %v", address, by, w, err)
				}
			}
		}
	}
}
