package parity

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/Masterminds/semver/v3"
	gpupool "gpu-pool-composer/bindings/go"
)

// Masterminds/semver is what Flux and Helm read ranges with.
func TestRangesMeanWhatTheyMeanToMasterminds(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	version := func() string {
		parts := make([]string, 1+random.IntN(3))
		for i := range parts {
			parts[i] = pick("0", "0", "1", "1", "2", "2", "x", "*")
		}
		return pick("", "", "", "v") + strings.Join(parts, ".") + pick("", "", "", "-0", "-rc.1", "+b")
	}
	single := func() string {
		return pick("", "", "=", "!=", ">", ">=", "=>", "<", "<=", "=<", "~", "~>", "^") + pick("", "", " ") + version()
	}
	term := func() string { return pick(single(), single(), single(), single(), version()+" - "+version()) }
	ranges := []string{"", " ", "1 ||", "1,", "1.2.3.4", "latest", ">>1", "1 -2", "1.2.3-", "==1", "1,,2", "1 ||2 - 3", "V1", "01.2.3", " 1.X "}
	for range 2000 {
		ranges = append(ranges, term()+pick("", " "+term(), ", "+term(), " || "+term()), single()+pick("", "||"+single()+" "+term()))
	}
	for _, text := range ranges {
		constraint, invalid := semver.NewConstraint(text)
		for range 12 {
			tag := pick("0", "1", "2") + "." + pick("0", "1", "2", "3") + "." + pick("0", "1", "2") + pick("", "", "-rc.1", "-alpha", "_b.2")
			selected, err := shared(t).SelectVersion(t.Context(), text, []string{tag})
			if (invalid != nil) != errors.Is(err, gpupool.ErrInvalidArgument) {
				t.Fatalf("%q: Masterminds says %v, and we say %v", text, invalid, err)
			}
			if invalid == nil && constraint.Check(semver.MustParse(strings.ReplaceAll(tag, "_", "+"))) != (selected != "") {
				t.Fatalf("%q and %s: we select %q, unlike Masterminds", text, tag, selected)
			}
		}
	}
}
