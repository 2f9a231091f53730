// Package lists has the operations on slices that the standard library lacks.
package lists

// GroupBy splits items by key, in order of first appearance.
func GroupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	places := map[K]int{}
	for _, item := range items {
		k := key(item)
		place, seen := places[k]
		if !seen {
			place, places[k] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[place] = append(groups[place], item)
	}
	return groups
}

// Distinct keeps the first of equal items.
func Distinct[T comparable](items []T) []T {
	return Map(GroupBy(items, func(item T) T { return item }), func(same []T) T { return same[0] })
}

// Map converts each item.
func Map[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Where points to each item that keep accepts; nil accepts all.
func Where[T any](items []T, keep func(*T) bool) []*T {
	var kept []*T
	for i := range items {
		if keep == nil || keep(&items[i]) {
			kept = append(kept, &items[i])
		}
	}
	return kept
}
