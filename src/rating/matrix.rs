//! Inverts the small matrices of a pool's fit.

pub type Matrix = Vec<Vec<f64>>;

/// Inverts the rows and columns that are kept, by Gauss-Jordan elimination. They must form a
/// positive definite matrix. All other entries become zero.
pub fn inverse(mut matrix: Matrix, is_kept: &[bool]) -> Matrix {
    for dropped in (0..is_kept.len()).filter(|&index| !is_kept[index]) {
        matrix[dropped].fill(0.0);
        for row in &mut matrix {
            row[dropped] = 0.0;
        }
    }
    for pivot in (0..is_kept.len()).filter(|&index| is_kept[index]) {
        let divisor = std::mem::replace(&mut matrix[pivot][pivot], 1.0);
        let pivot_row: Vec<_> = matrix[pivot].iter().map(|entry| entry / divisor).collect();
        for row in &mut matrix {
            let factor = std::mem::take(&mut row[pivot]);
            for (entry, pivot_entry) in row.iter_mut().zip(&pivot_row) {
                *entry -= factor * pivot_entry;
            }
        }
        matrix[pivot] = pivot_row;
    }
    matrix
}
