//! The second selection of Belloni, Chernozhukov and Hansen: the columns that predict a tested one.
//! With those as controls, it cannot stand in for them.

use super::criterion::Criterion;
use super::model::Model;
use super::search::improve;
use super::space::Space;
use crate::base::error::Result;
use crate::base::tolerances::ALIASED;
use crate::linalg::{self, Columns, Matrix, add_scaled, dot, scale};

/// The chance of a needless control. Leaving out a true neighbour is the worse mistake.
const LEVEL: f64 = 0.5;
/// The chance of any control that is faint, when no true neighbour is.
const STRICT_LEVEL: f64 = 0.05;
/// Each round looks at this many more columns, the most correlated with what is left to explain.
const POOL: usize = 24;
const MOST_ROUNDS: usize = 8;
/// More rows only show neighbours correlated by under 0.06. An effect that the search has missed
/// cannot move a t statistic by more than a quarter through those.
const MOST_FREEDOM: usize = 4000;
/// A column that is the same on most rows has chance correlations as large as they would be on
/// about this many times the others. Those predict it no better than noise does, and would cost it
/// most of its power.
const ROWS_PER_UNUSUAL: usize = 4;
/// Those rows are rounded up to `MOST_FREEDOM`, halved up to this many times.
const MOST_HALVINGS: usize = 5;

/// One column's regression on others, given the model's.
struct Search {
    /// Every column's product with its unit-norm part outside the model's other members.
    correlations: Vec<f64>,
    is_member: bool,
    /// The same with what the `found` columns leave of that part, whose squared norm is `rss`.
    remaining: Vec<f64>,
    rss: f64,
    /// Its place among the searcher's `criteria`.
    halvings: usize,
    excluded: Vec<usize>,
    pool: Vec<usize>,
    found: Vec<(usize, f64)>,
    is_done: bool,
}

struct Searcher<'a> {
    space: &'a Space<'a>,
    model: &'a Model,
    /// The lenient and the strict one, for fewer and fewer rows.
    criteria: Vec<[Criterion; 2]>,
}

/// For each of the `columns`, those outside the `model` that predict it, the strongest first.
pub fn neighbours(
    space: &Space,
    (model, freedom): (&Model, usize),
    columns: &[usize],
) -> Result<Vec<Vec<usize>>> {
    let (tests, runtime) = (model.outside().count(), space.runtime);
    if tests == 0 || freedom < 4 {
        return Ok(vec![Vec::new(); columns.len()]);
    }
    let criteria = |halvings: usize| {
        [LEVEL, STRICT_LEVEL]
            .map(|level| Criterion::new(level, tests, freedom.min(MOST_FREEDOM >> halvings)))
    };
    let searcher = Searcher { space, model, criteria: (0..=MOST_HALVINGS).map(criteria).collect() };
    let outsiders: Vec<usize> =
        columns.iter().copied().filter(|&j| model.position(j).is_none()).collect();
    let mut products = space.design.products_with(&outsiders, runtime)?;
    model.partial_all(&mut products, runtime)?;
    let mut of_outsiders = (0..outsiders.len()).map(|k| products.col(k));
    let mut searches: Vec<Search> =
        columns.iter().map(|&j| searcher.start(j, &mut of_outsiders)).collect();
    for round in 1.. {
        let work = searches.len() * (space.design.height() * POOL * POOL + space.design.width());
        runtime.map(searches.iter_mut().filter(|search| !search.is_done), work, |search| {
            searcher.extend(search)
        })?;
        let mut open: Vec<&mut Search> =
            searches.iter_mut().filter(|search| !search.is_done).collect();
        if open.is_empty() || round == MOST_ROUNDS {
            break;
        }
        let found: Vec<Vec<(usize, f64)>> =
            open.iter().map(|search| search.found.clone()).collect();
        let mut fits = space.design.products_with_combinations(&found, runtime)?;
        model.partial_all(&mut fits, runtime)?;
        open.iter_mut().enumerate().for_each(|(k, search)| search.update(fits.col(k)));
    }
    Ok(searches.iter().map(|search| search.found.iter().map(|&(l, _)| l).collect()).collect())
}

impl Searcher<'_> {
    fn start<'p>(&self, j: usize, of_outsiders: &mut impl Iterator<Item = &'p [f64]>) -> Search {
        let (model, position) = (self.model, self.model.position(j));
        let (mut correlations, length) = match position {
            Some(k) => (model.loadings[k].clone(), model.inflation(k)),
            None => (of_outsiders.next().unwrap_or_default().to_vec(), model.distances[j]),
        };
        scale(&mut correlations, length.max(ALIASED).sqrt().recip());
        let rows = ROWS_PER_UNUSUAL * self.space.dictionary.design.unusual_rows(j).max(1);
        Search {
            halvings: ((MOST_FREEDOM / rows).max(1).ilog2() as usize).min(MOST_HALVINGS),
            remaining: correlations.clone(),
            correlations,
            is_member: position.is_some(),
            rss: 1.0,
            excluded: self.space.dictionary.reference(j).into_iter().chain([j]).collect(),
            pool: Vec::new(),
            found: Vec::new(),
            is_done: position.is_none() && length <= ALIASED,
        }
    }

    /// Adds the most promising columns to the pool, and chooses afresh within it.
    fn extend(&self, search: &mut Search) -> Result<()> {
        let (model, own) = (self.model, f64::from(search.is_member));
        let mut gains = vec![0.0; model.open.len()];
        let columns = search
            .remaining
            .iter()
            .zip(&search.correlations)
            .zip(&model.distances)
            .zip(&model.open);
        linalg::widest(
            #[inline(always)]
            || {
                for (gain, (((&remaining, along), distance), &open)) in
                    gains.iter_mut().zip(columns)
                {
                    *gain = if open {
                        Model::gain(remaining, distance + own * along * along)
                    } else {
                        0.0
                    };
                }
            },
        );
        search.excluded.iter().chain(&search.pool).for_each(|&l| gains[l] = 0.0);
        let (price, largest) =
            (self.criteria[search.halvings][0].penalties(1)[1], linalg::largest(&gains));
        let is_promising = -(-largest / search.rss).max(-1.0).ln_1p() > price;
        if !is_promising || search.rss <= ALIASED {
            search.is_done = true;
            return Ok(());
        }
        let mut scored: Vec<(f64, usize)> = gains
            .into_iter()
            .zip(0..)
            .filter(|&(gain, _)| gain > 0.0 && gain >= largest / 16.0)
            .collect();
        if scored.len() > POOL {
            scored.select_nth_unstable_by(POOL, |a, b| b.0.total_cmp(&a.0));
        }
        search.pool.extend(scored.iter().take(POOL).map(|&(_, l)| l));
        let (before, chosen) = (search.found.len(), self.choose(search)?);
        search.is_done = chosen.size() == 0
            || (chosen.size() <= before && chosen.rss >= search.rss * (1.0 - 1e-9));
        search.rss = chosen.rss;
        let mut ranked: Vec<usize> = chosen.positions().collect();
        ranked.sort_by(|&a, &b| chosen.rss_without(b).total_cmp(&chosen.rss_without(a)));
        search.found = ranked
            .iter()
            .map(|&k| (search.pool[chosen.columns[k]], chosen.coefficients[k]))
            .collect();
        Ok(())
    }

    /// The Gram matrix of the pool's parts outside the model's other members.
    fn partial_gram(&self, search: &Search) -> Result<Matrix> {
        let (pool, mut gram) = (&search.pool, self.space.partial_gram(self.model, &search.pool)?);
        if search.is_member {
            let own: Vec<f64> = pool.iter().map(|&l| search.correlations[l]).collect();
            (0..pool.len()).for_each(|b| add_scaled(gram.col_mut(b), own[b], &own));
        }
        Ok(gram)
    }

    /// Goes forward through the whole pool, because the parts of a total only show together.
    fn choose(&self, search: &Search) -> Result<Model> {
        let [criterion, strict] = &self.criteria[search.halvings];
        let (gram, count) = (self.partial_gram(search)?, search.pool.len());
        let correlations = search.pool.iter().map(|&l| search.correlations[l]).collect();
        let empty =
            Model::empty(correlations, gram.diag().to_vec(), vec![true; count], criterion.freedom);
        let penalties = criterion.penalties(count.min(criterion.freedom / 2));
        let score = |model: &Model| {
            penalties
                .get(model.size())
                .map_or(f64::NEG_INFINITY, |penalty| model.rss.ln() + penalty)
        };
        let (mut model, mut best, mut gains) = (empty.clone(), empty, vec![0.0; count]);
        while model.size() + 1 < penalties.len() && model.rss > ALIASED {
            model.gains_in_place_of(None, &mut gains);
            let Some(l) = (0..count)
                .filter(|&l| gains[l] > 0.0)
                .max_by(|&a, &b| gains[a].total_cmp(&gains[b]))
            else {
                break;
            };
            model.add(l, gram.col(l).to_vec());
            if score(&model) < score(&best) {
                best = model.clone();
            }
        }
        improve(&mut best, criterion, |l| Ok(gram.col(l).to_vec()))?;
        // Faint neighbours must together make up for what one of them lacks.
        let mut clear = best.clone();
        improve(&mut clear, strict, |l| Ok(gram.col(l).to_vec()))?;
        let lack = strict.penalties(1)[1] - criterion.penalties(1)[1];
        Ok(if score(&best) + lack < score(&clear) { best } else { clear })
    }
}

impl Search {
    /// Takes every column's product with the `found` columns' fit, outside the model.
    fn update(&mut self, products: &[f64]) {
        let (along, coefficients): (Vec<f64>, Vec<f64>) =
            self.found.iter().map(|&(l, b)| (self.correlations[l], b)).unzip();
        self.remaining.clone_from(&self.correlations);
        scale(&mut self.remaining, 1.0 - f64::from(self.is_member) * dot(&along, &coefficients));
        add_scaled(&mut self.remaining, -1.0, products);
    }
}
