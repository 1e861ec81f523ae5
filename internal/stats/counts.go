package stats

// AddCounts adds counts to the totals.
func AddCounts[Key comparable](totals, counts map[Key]int) {
	for key, count := range counts {
		totals[key] += count
	}
}
