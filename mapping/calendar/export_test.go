package calendar

// For the tests that run whole migrations.
type Span = span

var RandomSeries = randomSeries
