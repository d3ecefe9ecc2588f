//! Projects the next few entrants together, before their turn.
//!
//! An entry needs the entrant's projection on the active columns, which reads all of their factors.
//! A batch shares that read. Its members then follow each entry and drop at the cost of a few
//! vector updates, so a wrong guess at who comes next wastes time but changes no answer.

use super::active::{Active, Departure};
use super::event::{Rules, entry_lambda};
use super::geometry::{Geometry, Projected};
use super::keep_largest_first;
use crate::linalg::{Batch, add_scaled, norm};

/// A batch is chosen among this many candidates.
pub const HORIZON: usize = 3 * Batch::SIZE;
/// With a longer column in `R⁻¹`, updates would lose digits that a fresh solve keeps.
const LARGEST_INVERSE: f64 = 300.0;

#[derive(Default)]
pub struct Lookahead {
    pub waiting: Vec<Projected>,
    /// Buffers to reuse.
    spare: Vec<Projected>,
    /// Entries to make singly, after one that was too ill-conditioned.
    pause: usize,
}

impl Lookahead {
    /// The projection of the candidate in `slot`, which is about to enter at `lambda`.
    pub fn take(
        &mut self,
        slot: usize,
        geometry: &impl Geometry,
        active: &Active,
        (rules, lambda): (&Rules, f64),
    ) -> Projected {
        let column = geometry.candidates().columns[slot];
        if self.position(column).is_none() {
            if !geometry.gains_by_batches(active.members.len()) || self.pause > 0 {
                // Waiting columns could not follow an entrant that has no loadings.
                self.spare.append(&mut self.waiting);
                self.pause = self.pause.saturating_sub(1);
                let mut entrant = self.load(slot, geometry);
                geometry.project(active, &mut entrant.coordinates, &mut entrant.remainder);
                return entrant;
            }
            let slots = self.choose(slot, geometry, rules, lambda);
            self.prepare(&slots, geometry, active);
        }
        self.waiting.swap_remove(self.position(column).expect("the entrant leads its batch"))
    }

    pub fn recycle(&mut self, projected: Projected) {
        self.spare.push(projected);
    }

    /// Whether a column with these loadings on the others, at this distance from their span, is
    /// safe to update by. If not, the waiting columns are forgotten.
    pub fn admits(&mut self, loadings: &[f64], distance: f64) -> bool {
        let safe = norm(loadings).max(1.0) <= LARGEST_INVERSE * distance;
        if !safe {
            self.spare.append(&mut self.waiting);
            self.pause = Batch::SIZE;
        }
        safe
    }

    /// Updates the loadings, once the geometry has given each waiting column its new coordinate.
    pub fn follow_entry(&mut self, entrant: &Projected, distance: f64) {
        for projected in &mut self.waiting {
            let share = projected.coordinates[entrant.coordinates.len()] / distance;
            add_scaled(&mut projected.loadings, -share, &entrant.loadings);
            projected.loadings.push(share);
        }
    }

    /// Replaces the departed column by its loadings on the rest, and returns them if they were
    /// needed and are safe. The geometry then takes the last coordinate of each waiting column.
    pub fn follow_departure(&mut self, departure: &Departure, active: &Active) -> Option<Vec<f64>> {
        if self.waiting.is_empty() {
            return None;
        }
        let (loadings, distance) = active.regress(departure);
        let safe = self.admits(&loadings, distance);
        for projected in &mut self.waiting {
            let share = projected.loadings.remove(departure.position);
            add_scaled(&mut projected.loadings, share, &loadings);
        }
        let mut coordinates: Vec<&mut [f64]> =
            self.waiting.iter_mut().map(|one| &mut one.coordinates[..]).collect();
        departure.rotate(&mut coordinates);
        safe.then_some(loadings)
    }

    fn position(&self, column: usize) -> Option<usize> {
        self.waiting.iter().position(|projected| projected.column == column)
    }

    fn load(&mut self, slot: usize, geometry: &impl Geometry) -> Projected {
        let column = geometry.candidates().columns[slot];
        let mut projected = Projected { column, ..self.spare.pop().unwrap_or_default() };
        projected.loadings.clear();
        geometry.load(slot, &mut projected);
        projected
    }

    /// The slots to prepare: the entrant's, then those due soonest. Forgets columns that have
    /// fallen far behind.
    fn choose(
        &mut self,
        entrant: usize,
        geometry: &impl Geometry,
        rules: &Rules,
        lambda: f64,
    ) -> Vec<usize> {
        let candidates = geometry.candidates();
        let open =
            (0..candidates.count()).filter(|&slot| slot != entrant && !candidates.barred[slot]);
        let mut queue: Vec<(f64, usize)> =
            open.map(|slot| (entry_lambda(rules, candidates, slot, lambda), slot)).collect();
        keep_largest_first(&mut queue, HORIZON);
        queue.truncate(HORIZON);
        queue.sort_by(|a, b| b.0.total_cmp(&a.0));
        let queued =
            |column: usize| queue.iter().any(|&(_, slot)| candidates.columns[slot] == column);
        self.spare.extend(self.waiting.extract_if(.., |projected| !queued(projected.column)));
        let unprepared = |&slot: &usize| self.position(candidates.columns[slot]).is_none();
        let later = queue.iter().map(|&(_, slot)| slot).filter(unprepared);
        std::iter::once(entrant).chain(later).take(Batch::SIZE).collect()
    }

    fn prepare(&mut self, slots: &[usize], geometry: &impl Geometry, active: &Active) {
        let mut batch: Vec<Projected> =
            slots.iter().map(|&slot| self.load(slot, geometry)).collect();
        let mut coordinates = Batch::interleave(batch.iter().map(|one| &one.coordinates[..]));
        let mut remainders = Batch::interleave(batch.iter().map(|one| &one.remainder[..]));
        geometry.project(active, &mut coordinates, &mut remainders);
        let mut loadings = coordinates.clone();
        active.triangle.solve(&mut loadings);
        for (lane, projected) in batch.iter_mut().enumerate() {
            let extract = |rows: &[Batch], vector: &mut Vec<f64>| {
                vector.clear();
                vector.extend(Batch::lane(rows, lane));
            };
            extract(&coordinates, &mut projected.coordinates);
            extract(&remainders, &mut projected.remainder);
            extract(&loadings, &mut projected.loadings);
        }
        self.waiting.append(&mut batch);
    }
}
