package words

import (
	"fmt"
	"strings"
)

// Some joins the first few items, and counts the rest.
func Some(items []string, shown int) string {
	if len(items) <= shown+1 {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}
