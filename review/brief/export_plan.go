package brief

import (
	"path"
	"slices"
	"strings"

	"hearsay/review"
)

const (
	// CodexBytes is how much Codex reads of the instruction files from the root down to where it works.
	CodexBytes = 32 << 10
	// markerBytes covers the lines around a block.
	markerBytes = 48
)

// Block is what an export puts in one file.
type Block struct {
	review.ExportFile
	Claims []*review.Claim
	// LeftOut counts the claims that belong here and did not fit.
	LeftOut int

	dir   string
	bytes int
}

// PlanExport gives each claim, the most useful first, to the deepest file whose
// folder holds all its paths. The first file takes the rest. With a budget, no
// block is larger, and no file takes Codex past what it reads.
func PlanExport(claims []*review.Claim, files []review.ExportFile, budget int) []Block {
	blocks := make([]Block, len(files))
	for i, file := range files {
		if blocks[i].ExportFile = file; i > 0 {
			blocks[i].dir = path.Dir(file.Path) + "/"
		}
	}
	homes := make([]*Block, len(claims))
	for i, c := range claims {
		homes[i] = nearest(blocks, c)
		homes[i].Claims = append(homes[i].Claims, c)
	}
	// Only a block that cannot hold all its claims needs room to count the rest.
	for i := range blocks {
		if b := &blocks[i]; i == 0 || len(b.Claims) > 0 {
			b.bytes = len(b.Markdown()) + markerBytes
		}
	}
	chains := chainsOf(blocks)
	var tight []*Block
	for i := range blocks {
		if b := &blocks[i]; budget > 0 && len(b.Claims) > 0 && (b.bytes > budget || b.crowds(chains)) {
			tight = append(tight, b)
		}
	}
	for _, b := range tight {
		b.bytes, b.Claims = len(Block{LeftOut: len(b.Claims)}.Markdown())+markerBytes, nil
	}
	for i, c := range claims {
		if home := homes[i]; slices.Contains(tight, home) {
			home.offer(c, budget, chains)
		}
	}
	return blocks
}

// offer adds a claim if it fits, and otherwise counts it.
func (b *Block) offer(c *review.Claim, budget int, chains []chain) {
	var item strings.Builder
	if !slices.ContainsFunc(b.Claims, func(other *review.Claim) bool { return other.Kind == c.Kind }) {
		item.WriteString(exportHeading(c.Kind))
	}
	if exportItem(&item, c); b.bytes+item.Len() <= budget && b.fits(chains, item.Len()) {
		b.Claims, b.bytes = append(b.Claims, c), b.bytes+item.Len()
	} else {
		b.LeftOut++
	}
}

// crowds reports whether the block is among files that together are more than Codex reads.
func (b *Block) crowds(chains []chain) bool {
	return slices.ContainsFunc(chains, func(c chain) bool { return slices.Contains(c.files, b) && c.bytes() > CodexBytes })
}

func nearest(blocks []Block, c *review.Claim) *Block {
	home := &blocks[0]
	for i := range blocks {
		outside := func(glob string) bool {
			return !strings.HasPrefix(strings.ReplaceAll(glob, `\`, "")+"/", blocks[i].dir)
		}
		if len(c.Paths) > 0 && len(blocks[i].dir) > len(home.dir) && !slices.ContainsFunc(c.Paths, outside) {
			home = &blocks[i]
		}
	}
	return home
}

// chain is the files that Codex reads in the folder of one of them.
type chain struct {
	end   *Block
	files []*Block
}

func (c chain) bytes() (total int) {
	for _, file := range c.files {
		total += file.OwnBytes + file.bytes
	}
	return total
}

func chainsOf(blocks []Block) []chain {
	chains := make([]chain, len(blocks))
	for i := range blocks {
		chains[i].end = &blocks[i]
		for j := range blocks {
			if strings.HasPrefix(blocks[i].dir, blocks[j].dir) {
				chains[i].files = append(chains[i].files, &blocks[j])
			}
		}
	}
	return chains
}

// fits ignores a deeper folder that is over the limit anyway, which would keep claims from every other.
func (b *Block) fits(chains []chain, more int) bool {
	return !slices.ContainsFunc(chains, func(c chain) bool {
		if !slices.Contains(c.files, b) {
			return false
		}
		total := c.bytes()
		return total+more > CodexBytes && (total <= CodexBytes || c.end == b)
	})
}
