# Works out the main means and tests from data/decisions.csv, with base R alone.
# Run it in this folder: Rscript check.R
# It prints two tables. Their rows are also in results/treatments.csv and
# results/treatment_regressions.csv. data/codebook.csv explains the columns.

d <- read.csv("data/decisions.csv", check.names = FALSE, encoding = "UTF-8")
d <- d[!is.na(d$table_column), ]
treatments <- c(@COLUMNS@)
tested <- @TESTED@

# Each row gets its group's outcome: a mean over moves, or over the group's rounds.
play <- paste(d$table_group, d$round, d$group)
over_group <- function(x, f) ave(x, play, FUN = function(x) f(x[!is.na(x)]))
group_mean <- function(x, used) {
  ave(ifelse(used & is.finite(x), x, NA), d$table_group, FUN = function(x) mean(x, na.rm = TRUE))
}
of_moves <- function(x, window = TRUE) group_mean(x, window & d$table_move_counts == 1)
of_groups <- function(x, window = TRUE) {
  group_mean(x, window & d$table_group_counts == 1 & !duplicated(play))
}

outcomes <- with(d, list(
@OUTCOMES@
))

# A unit's outcome is the mean over its groups. Units are the independent observations.
unit_means <- function(outcome, treatment) {
  rows <- !duplicated(d$table_group) & !is.na(outcome) & d$table_column == treatment
  c(tapply(outcome[rows], d$table_unit[rows], mean))
}

# Means that differ only by rounding error are tied.
rounded <- function(x) round(x / max(abs(x), 1e-300), 11)

# wilcox.test has no exact p for tied ranks, so the ways to reach each sum of ranks are counted.
rank_sum <- function(first, second) {
  x <- rounded(c(first, second))
  n <- length(first)
  if (max(n, length(second)) > 50) {
    return(wilcox.test(x[1:n], x[-(1:n)], exact = FALSE)$p.value)
  }
  ranks <- 2 * rank(x)
  ways <- matrix(0, n + 1, sum(ranks) + 1)
  ways[1, 1] <- 1
  for (r in ranks) ways[-1, -(1:r)] <- ways[-1, -(1:r)] + ways[-(n + 1), 1:(ncol(ways) - r)]
  chance <- ways[n + 1, ] / sum(ways[n + 1, ])
  seen <- sum(ranks[1:n]) + 1
  min(1, 2 * sum(chance[1:seen]), 2 * sum(chance[seen:length(chance)]))
}

# Hodges and Lehmann's test: ranks without the sessions' means, dealt again within each session.
aligned_rank <- function(x, is_first, session) {
  ranks <- rank(round((x - ave(x, session)) / max(abs(x), 1e-300), 11))
  seen <- sum(ranks[is_first])
  n <- c(tapply(is_first, session, sum))
  ranks <- split(ranks, session)
  size <- lengths(ranks)
  if (prod(choose(size, n)) > 10000) {
    gap <- max(abs(seen - sum(n * sapply(ranks, mean))) - 0.5, 0)
    return(2 * pnorm(-gap / sqrt(max(sum(n * (size - n) / size * sapply(ranks, var)), 1e-12))))
  }
  sums <- 0
  for (s in seq_along(ranks)) sums <- c(outer(sums, combn(ranks[[s]], n[s], sum), "+"))
  min(1, 2 * mean(sums <= seen), 2 * mean(sums >= seen))
}

signed_rank <- function(changes) {
  x <- rounded(changes)
  x <- x[x != 0]
  if (length(x) > 14) return(suppressWarnings(wilcox.test(x, correct = FALSE)$p.value))
  sums <- 0
  for (r in rank(abs(x))) sums <- c(sums + r, sums - r)
  mean(abs(sums) >= abs(sum(sign(x) * rank(abs(x)))))
}

# The second less the first. Units that played both treatments are compared with themselves, and
# treatments that mostly share their sessions are compared within those.
compare <- function(first, second) {
  both <- intersect(names(first), names(second))
  if (length(both)) {
    changes <- second[both] - first[both]
    return(c(difference = mean(changes), p = signed_rank(changes)))
  }
  x <- c(first, second)
  is_first <- seq_along(x) <= length(first)
  session <- d$session[match(names(x), d$table_unit)]
  shared <- session %in% intersect(session[is_first], session[!is_first])
  if (mean(shared) >= 0.5) {
    x <- x[shared]
    is_first <- is_first[shared]
    session <- factor(session[shared])
    if (nlevels(session) > 1) {
      difference <- -coef(lm(x ~ is_first + session))[[2]]
      return(c(difference = difference, p = aligned_rank(x, is_first, session)))
    }
  }
  c(difference = mean(x[!is_first]) - mean(x[is_first]), p = rank_sum(x[is_first], x[!is_first]))
}

means <- tests <- NULL
for (outcome in names(outcomes)) {
  units <- lapply(seq_along(treatments), unit_means, outcome = outcomes[[outcome]])
  units <- Filter(length, setNames(units, treatments))
  means <- rbind(means, data.frame(
    outcome, treatment = names(units), units = lengths(units), mean = sapply(units, mean),
    se = sapply(units, sd) / sqrt(lengths(units))
  ))
  if (tested && length(units) > 1) {
    pairs <- combn(names(units), 2)
    found <- t(mapply(compare, units[pairs[1, ]], units[pairs[2, ]], USE.NAMES = FALSE))
    tests <- rbind(tests, data.frame(
      outcome, first = pairs[1, ], second = pairs[2, ], found, p_holm = p.adjust(found[, "p"])
    ))
  }
}

write.csv(means, row.names = FALSE)
if (!is.null(tests)) {
  cat("\n")
  write.csv(tests, row.names = FALSE)
}
