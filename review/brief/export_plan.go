package brief

import (
	"path"
	"slices"
	"strings"

	"hearsay/review"
)

const (
	// codexBytes is how much Codex reads of the instruction files from the root down to where it works.
	codexBytes = 32 << 10
	// frameBytes covers a block's markers, its headings and the count of what was left out.
	frameBytes = 440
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
	blocks[0].bytes = frameBytes
	for i, c := range claims {
		homes[i] = nearest(blocks, c)
		homes[i].bytes = frameBytes
	}
	chains := chainsOf(blocks)
	for i, c := range claims {
		var item strings.Builder
		exportItem(&item, c)
		if home := homes[i]; budget == 0 || home.bytes+item.Len() <= budget && home.fits(chains, item.Len()) {
			home.Claims, home.bytes = append(home.Claims, c), home.bytes+item.Len()
		} else {
			home.LeftOut++
		}
	}
	return blocks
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
		total := 0
		for _, file := range c.files {
			total += file.OwnBytes + file.bytes
		}
		return total+more > codexBytes && (total <= codexBytes || c.end == b)
	})
}
