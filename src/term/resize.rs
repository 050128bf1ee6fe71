//! Extensions, slices and concatenation.

use super::{Op, Term, Terms, Width};
use crate::ir::Size;

/// How many operations deep a slice is pushed, which bounds the work that it causes.
const SLICE_DEPTH: u32 = 6;

impl Terms {
    /// `width` must be at least the operand's.
    pub fn zext(&mut self, a: Term, width: Width) -> Term {
        if self.width(a) == width {
            return a;
        }
        if self.is_plain {
            return self.make(Op::ZExt, &[a], width);
        }
        if let Some(value) = self.unsigned_value(a) {
            return self.constant(value, width);
        }
        if let Some(size) = self.exact_size(a) {
            return self.number(&size, width);
        }
        match self.operands(a, Op::ZExt) {
            Some([inner]) => self.zext(inner, width),
            None => self.intern(Op::ZExt, &[a], width),
        }
    }

    /// `width` must be at least the operand's.
    pub fn sext(&mut self, a: Term, width: Width) -> Term {
        if self.width(a) == width {
            return a;
        }
        if self.is_plain {
            return self.make(Op::SExt, &[a], width);
        }
        if let Some(value) = self.signed_value(a) {
            return self.constant(value, width);
        }
        let node = self[a];
        match (node.op, node.args()) {
            (Op::SExt, &[inner]) => self.sext(inner, width),
            (Op::ZExt, &[inner]) if self.at_most(&self.size_of(inner).plus(1), &self.size_of(a)) => {
                self.zext(inner, width)
            }
            _ => self.intern(Op::SExt, &[a], width),
        }
    }

    pub fn extend(&mut self, signed: bool, a: Term, width: Width) -> Term {
        if signed { self.sext(a, width) } else { self.zext(a, width) }
    }

    pub fn trunc(&mut self, a: Term, width: Width) -> Term {
        self.extract(a, Width::Fixed(0), width)
    }

    /// Extends or truncates, whichever the widths call for.
    pub fn resize(&mut self, signed: bool, a: Term, width: Width) -> Term {
        let (from, to) = (self.size_of(a), self.size(width));
        if self.at_most(&from, &to) {
            return self.extend(signed, a, width);
        }
        let roomy = if self.at_most(&to, &from) { self.width(a) } else { self.intern_size(&(&from + &to)) };
        let extended = self.extend(signed, a, roomy);
        self.trunc(extended, width)
    }

    pub fn slice(&mut self, a: Term, offset: u32, width: u32) -> Term {
        self.extract(a, Width::Fixed(offset), Width::Fixed(width))
    }

    /// The bits must lie within the operand.
    pub fn extract(&mut self, a: Term, offset: Width, width: Width) -> Term {
        self.extract_within(a, &self.size(offset), width, SLICE_DEPTH)
    }

    fn extract_within(&mut self, a: Term, offset: &Size, width: Width, depth: u32) -> Term {
        if self.width(a) == width {
            return a;
        }
        if self.is_plain {
            return self.make(Op::Extract(Width::Fixed(offset.fixed())), &[a], width);
        }
        stacker::maybe_grow(64 << 10, 1 << 20, || self.push_extract(a, offset, width, depth)).unwrap_or_else(|| {
            let offset = self.intern_size(offset);
            self.intern(Op::Extract(offset), &[a], width)
        })
    }

    fn push_extract(&mut self, a: Term, offset: &Size, width: Width, depth: u32) -> Option<Term> {
        let node = self[a];
        let end = offset + &self.size(width);
        let is_low = offset.as_constant() == Some(0);
        match (node.op, node.args()) {
            (Op::Const(_), _) if self.is_zero_const(a) || self.is_const(a, -1) => {
                Some(self.constant(self.as_const(a)?.clone(), width))
            }
            (Op::Const(_), _) => Some(self.constant(self.as_const(a)? >> offset.as_constant()?, width)),
            (Op::Size(size), _) if is_low => Some(self.number(&self.size(size), width)),
            (Op::Extract(inner), &[x]) => Some(self.extract_within(x, &(offset + &self.size(inner)), width, depth)),
            (Op::ZExt | Op::SExt, &[x]) => {
                let inner = self.size_of(x);
                if self.at_most(&end, &inner) {
                    return Some(self.extract_within(x, offset, width, depth));
                }
                if self.at_most(&inner, offset) {
                    let fill = if node.op == Op::SExt { self.is_negative(x) } else { super::FALSE };
                    return Some(self.sext(fill, width));
                }
                if !(self.at_most(&offset.plus(1), &inner) && self.at_most(&inner, &end)) {
                    return None;
                }
                let kept = self.intern_size(&(&inner - offset));
                let kept = self.extract_within(x, offset, kept, depth);
                Some(self.apply(node.op, &[kept], width))
            }
            (Op::Concat, &[high, low]) => {
                let seam = self.size_of(low);
                if self.at_most(&end, &seam) {
                    return Some(self.extract_within(low, offset, width, depth));
                }
                if self.at_most(&seam, offset) {
                    return Some(self.extract_within(high, &(offset - &seam), width, depth));
                }
                if !(self.at_most(&offset.plus(1), &seam) && self.at_most(&seam.plus(1), &end)) {
                    return None;
                }
                let widths = [&end - &seam, &seam - offset].map(|size| self.intern_size(&size));
                let high = self.extract_within(high, &Size::of(0), widths[0], depth);
                let low = self.extract_within(low, offset, widths[1], depth);
                Some(self.concat(high, low))
            }
            (Op::LShr | Op::AShr, &[x, amount]) => {
                let amount = self.exact_size(amount)?;
                self.at_most(&(&end + &amount), &self.size_of(x))
                    .then(|| self.extract_within(x, &(offset + &amount), width, depth))
            }
            (Op::Shl, &[x, amount]) => {
                let amount = self.exact_size(amount)?;
                if self.at_most(&end, &amount) {
                    return Some(self.zero(width));
                }
                self.at_most(&amount, offset).then(|| self.extract_within(x, &(offset - &amount), width, depth))
            }
            (Op::Not | Op::And | Op::Or | Op::Xor, args) if depth > 0 => {
                let args: Vec<Term> =
                    args.iter().map(|&arg| self.extract_within(arg, offset, width, depth - 1)).collect();
                Some(self.apply(node.op, &args, width))
            }
            // Narrowing other products would hide that they are slices of the same one.
            (Op::Mul, args) if args.iter().any(|&arg| !matches!(self[arg].op, Op::ZExt | Op::SExt | Op::Const(_))) => {
                None
            }
            (Op::Add | Op::Sub | Op::Mul, &[x, y]) if is_low && depth > 0 => {
                let args = [x, y].map(|arg| self.extract_within(arg, offset, width, depth - 1));
                Some(self.apply(node.op, &args, width))
            }
            (Op::Ite, &[condition, x, y]) if depth > 0 => {
                let [x, y] = [x, y].map(|arg| self.extract_within(arg, offset, width, depth - 1));
                Some(self.ite(condition, x, y))
            }
            _ => None,
        }
    }

    pub fn concat(&mut self, high: Term, low: Term) -> Term {
        let seam = self.size_of(low);
        let width = self.intern_size(&(&self.size_of(high) + &seam));
        if self.is_plain {
            return self.make(Op::Concat, &[high, low], width);
        }
        if self.is_zero_const(high) {
            return self.zext(low, width);
        }
        if let Some((whole, offset)) = self.slice_of(low)
            && self.slice_of(high) == Some((whole, &offset + &seam))
        {
            return self.extract_within(whole, &offset, width, 0);
        }
        self.make(Op::Concat, &[high, low], width)
    }

    fn slice_of(&self, term: Term) -> Option<(Term, Size)> {
        match self[term].op {
            Op::Extract(offset) => Some((self[term].args()[0], self.size(offset))),
            _ => None,
        }
    }

    /// The highest part first. The tree is balanced, so that a slice is found quickly.
    pub fn concat_all(&mut self, parts: &[Term]) -> Term {
        if let [only] = parts {
            return *only;
        }
        let (high, low) = parts.split_at(parts.len() / 2);
        let (high, low) = (self.concat_all(high), self.concat_all(low));
        self.concat(high, low)
    }
}
