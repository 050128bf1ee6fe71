//! Type inference by unification. Equations between sizes are solved where they can be,
//! and otherwise join the rule's domain.

mod pointers;
mod settle;

use smallvec::{SmallVec, smallvec};

use super::{Condition, Domain, FloatFormat, Scalar, Size, SizeKind, SizeVar, Space, Span, Type, limits};

/// A type that may be only partly known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot(usize);

/// Why types cannot agree.
#[derive(Clone, Debug)]
pub struct Mismatch(pub String);

/// Shapes and elements are slots too, so that `icmp` can share one and not the other.
#[derive(Clone, Debug, PartialEq)]
enum Known {
    Nothing,
    Same(Slot),
    Void,
    Leaf {
        shape: Slot,
        element: Slot,
    },
    Struct(Vec<Slot>),
    Array(u32, Slot),
    ScalarShape,
    VectorShape(Size),
    Int(Size),
    Float(Option<FloatFormat>),
    /// With the type of each access through it that is written with none.
    Pointer(Space, Slot),
}

/// Constraints that wait until the rest is known.
#[derive(Clone, Copy, Debug)]
pub(super) enum Deferred {
    Condition { condition: Slot, value: Slot },
    SameBits(Slot, Slot),
    Narrower(Slot, Slot),
}

#[derive(Clone, Debug, Default)]
pub struct Inference {
    slots: Vec<Known>,
    domain: Domain,
    solved: Vec<Option<Size>>,
    pub(super) deferred: Vec<(Deferred, Span)>,
}

impl Inference {
    /// Starts from sizes that are already declared, under their own names.
    pub fn within(domain: &Domain) -> Inference {
        Inference { solved: vec![None; domain.vars.len()], domain: domain.clone(), ..Inference::default() }
    }

    fn add(&mut self, known: Known) -> Slot {
        self.slots.push(known);
        Slot(self.slots.len() - 1)
    }

    fn root(&self, mut slot: Slot) -> Slot {
        while let Known::Same(next) = self.slots[slot.0] {
            slot = next;
        }
        slot
    }

    /// As [`Inference::root`], and makes the next search short.
    fn shorten(&mut self, mut slot: Slot) -> Slot {
        let root = self.root(slot);
        while let Known::Same(next) = &mut self.slots[slot.0] {
            slot = std::mem::replace(next, root);
        }
        root
    }

    fn known(&self, slot: Slot) -> &Known {
        &self.slots[self.root(slot).0]
    }

    pub fn open(&mut self) -> Slot {
        self.add(Known::Nothing)
    }

    pub fn scalar_shape(&mut self) -> Slot {
        self.add(Known::ScalarShape)
    }

    pub fn vector_shape(&mut self, lanes: Size) -> Slot {
        self.require_positive(&lanes);
        self.add(Known::VectorShape(lanes))
    }

    pub fn element(&mut self, scalar: &Scalar) -> Slot {
        self.require_positive(&scalar.width());
        let known = match scalar {
            Scalar::Int(width) => Known::Int(width.clone()),
            Scalar::Float(format) => Known::Float(Some(*format)),
            Scalar::Pointer(space) => Known::Pointer(*space, self.open()),
        };
        self.add(known)
    }

    pub fn any_float_element(&mut self) -> Slot {
        self.add(Known::Float(None))
    }

    pub fn leaf(&mut self, shape: Slot, element: Slot) -> Slot {
        self.add(Known::Leaf { shape, element })
    }

    pub fn structure(&mut self, fields: Vec<Slot>) -> Slot {
        self.add(Known::Struct(fields))
    }

    pub fn array(&mut self, length: u32, element: Slot) -> Slot {
        self.add(Known::Array(length, element))
    }

    pub fn exactly(&mut self, ty: &Type) -> Slot {
        let known = match ty {
            Type::Void => Known::Void,
            Type::Scalar(scalar) => Known::Leaf { shape: self.scalar_shape(), element: self.element(scalar) },
            Type::Vector(lanes, scalar) => {
                Known::Leaf { shape: self.vector_shape(lanes.clone()), element: self.element(scalar) }
            }
            Type::Struct(fields) => Known::Struct(fields.iter().map(|field| self.exactly(field)).collect()),
            Type::Array(length, element) => Known::Array(*length, self.exactly(element)),
        };
        self.add(known)
    }

    /// The shape and element of a scalar or vector.
    pub fn split(&mut self, slot: Slot) -> Result<(Slot, Slot), Mismatch> {
        let root = self.shorten(slot);
        match self.slots[root.0] {
            Known::Leaf { shape, element } => Ok((self.shorten(shape), self.shorten(element))),
            Known::Nothing => {
                let (shape, element) = (self.open(), self.open());
                self.slots[root.0] = Known::Leaf { shape, element };
                Ok((shape, element))
            }
            _ => Err(self.expected("a scalar or vector", slot)),
        }
    }

    /// The width of an integer, or of a vector's integers.
    pub fn width(&mut self, slot: Slot) -> Result<Size, Mismatch> {
        let (_, element) = self.split(slot)?;
        match self.known(element).clone() {
            Known::Int(width) => Ok(self.resolve(&width)),
            Known::Nothing => {
                let (width, root) = (self.size_var(None, SizeKind::Width), self.root(element));
                self.slots[root.0] = Known::Int(width.clone());
                Ok(width)
            }
            _ => Err(self.expected("an integer", slot)),
        }
    }

    pub fn float(&mut self, slot: Slot) -> Result<(), Mismatch> {
        let ((_, element), float) = (self.split(slot)?, self.any_float_element());
        self.merge(element, float).then_some(()).ok_or_else(|| self.expected("a float", slot))
    }

    pub fn scalar(&mut self, slot: Slot) -> Result<(), Mismatch> {
        let ((shape, _), scalar) = (self.split(slot)?, self.scalar_shape());
        self.merge(shape, scalar).then_some(()).ok_or_else(|| self.expected("a scalar", slot))
    }

    /// The lane count of a vector.
    pub fn lanes(&mut self, slot: Slot) -> Result<Size, Mismatch> {
        let (shape, _) = self.split(slot)?;
        match self.known(shape).clone() {
            Known::VectorShape(lanes) => Ok(self.resolve(&lanes)),
            Known::Nothing => {
                let (lanes, root) = (self.size_var(None, SizeKind::Lanes), self.root(shape));
                self.slots[root.0] = Known::VectorShape(lanes.clone());
                Ok(lanes)
            }
            _ => Err(self.expected("a vector", slot)),
        }
    }

    pub fn is_vector(&self, slot: Slot) -> bool {
        matches!(self.known(slot), Known::Leaf { shape, .. } if matches!(self.known(*shape), Known::VectorShape(_)))
    }

    pub fn field(&self, slot: Slot, index: u32) -> Result<Slot, Mismatch> {
        let field = match self.known(slot) {
            Known::Struct(fields) => fields.get(index as usize).copied(),
            Known::Array(length, element) => (index < *length).then_some(*element),
            _ => return Err(self.expected("a struct or array", slot)),
        };
        field.ok_or_else(|| Mismatch(format!("{} has no field {index}", self.describe(slot))))
    }

    pub fn field_count(&self, slot: Slot) -> Option<usize> {
        match self.known(slot) {
            Known::Struct(fields) => Some(fields.len()),
            _ => None,
        }
    }

    pub fn unify(&mut self, expected: Slot, found: Slot) -> Result<(), Mismatch> {
        if self.merge(expected, found) { Ok(()) } else { Err(self.expected(&self.describe(expected), found)) }
    }

    /// Gives `slot` the shape of `like`.
    pub fn same_shape(&mut self, like: Slot, slot: Slot) -> Result<(), Mismatch> {
        let ((shape, _), (own, _)) = (self.split(like)?, self.split(slot)?);
        self.merge(shape, own).then_some(()).ok_or_else(|| {
            Mismatch(format!("{} and {} differ in their number of lanes", self.describe(like), self.describe(slot)))
        })
    }

    fn merge(&mut self, left: Slot, right: Slot) -> bool {
        let (left, right) = (self.shorten(left), self.shorten(right));
        if left == right {
            return true;
        }
        let agree = match (self.known(left).clone(), self.known(right).clone()) {
            (_, Known::Nothing) => !self.occurs(right, left),
            (Known::Nothing, _) | (Known::Float(None), Known::Float(Some(_))) => return self.merge(right, left),
            (Known::Float(_), Known::Float(None)) => true,
            (Known::Leaf { shape, element }, Known::Leaf { shape: other_shape, element: other_element }) => {
                self.merge(shape, other_shape) && self.merge(element, other_element)
            }
            (Known::Struct(fields), Known::Struct(others)) => {
                fields.len() == others.len()
                    && fields.into_iter().zip(others).all(|(field, other)| self.merge(field, other))
            }
            (Known::Array(length, element), Known::Array(other_length, other)) => {
                length == other_length && self.merge(element, other)
            }
            (Known::Int(size), Known::Int(other)) | (Known::VectorShape(size), Known::VectorShape(other)) => {
                self.equate(&size, &other)
            }
            (Known::Pointer(space, pointee), Known::Pointer(other_space, other)) => {
                // A pointer may point to its own type, so the two are one before their pointees are.
                self.slots[right.0] = Known::Same(left);
                return space == other_space && self.merge(pointee, other);
            }
            (known, other) => known == other,
        };
        if agree && self.root(left) != self.root(right) {
            self.slots[right.0] = Known::Same(left);
        }
        agree
    }

    fn occurs(&self, needle: Slot, within: Slot) -> bool {
        self.root(within) == needle
            || match self.known(within) {
                Known::Struct(fields) => fields.iter().any(|field| self.occurs(needle, *field)),
                Known::Array(_, element) => self.occurs(needle, *element),
                _ => false,
            }
    }

    /// Aggregates of aggregates can grow far faster than their text.
    pub fn check_extent(&self, slot: Slot) -> Result<(), Mismatch> {
        let mut pending: SmallVec<[(Slot, usize); 4]> = smallvec![(slot, 0)];
        for _ in 0..=limits::TYPE_PARTS {
            match pending.pop().map(|(part, depth)| (self.known(part), depth + 1)) {
                None => return Ok(()),
                Some((_, depth)) if depth > limits::NESTING => break,
                Some((Known::Struct(fields), depth)) => pending.extend(fields.iter().map(|field| (*field, depth))),
                Some((Known::Array(_, element), depth)) => pending.push((*element, depth)),
                Some(_) => {}
            }
        }
        Err(Mismatch(format!(
            "this type is past the limits of {} parts and {} levels",
            limits::TYPE_PARTS,
            limits::NESTING
        )))
    }

    /// How many widths and lane counts no equation fixes.
    pub fn free_size_count(&self) -> usize {
        self.solved.iter().filter(|value| value.is_none()).count()
    }

    /// A variable with no name is given one when inference ends.
    pub fn size_var(&mut self, name: Option<&str>, kind: SizeKind) -> Size {
        self.solved.push(None);
        self.domain.declare(name.unwrap_or_default().to_owned(), kind)
    }

    pub fn resolve(&self, size: &Size) -> Size {
        if size.vars().all(|var| self.solved[var.0].is_none()) {
            return size.clone();
        }
        size.substitute(&|var| self.solved[var.0].as_ref().map_or_else(|| Size::var(var), |value| self.resolve(value)))
    }

    /// False if the condition can be seen never to hold.
    pub fn require(&mut self, condition: Condition) -> bool {
        let condition = Condition { size: self.resolve(&condition.size), ..condition };
        let possible = !condition.is_false();
        if !possible || condition.size.as_constant().is_none() {
            self.domain.conditions.push(condition);
        }
        possible
    }

    fn require_positive(&mut self, size: &Size) {
        if size.as_var().is_none() {
            self.require(Condition::at_least(size, &Size::of(1)));
        }
    }

    pub fn equate(&mut self, left: &Size, right: &Size) -> bool {
        // The usual case needs no algebra.
        if let [Some(left), Some(right)] = [left, right].map(|size| self.root_var(size)) {
            let rank = |var: SizeVar| (self.domain.vars[var.0].name.is_empty(), var);
            let (var, value) = if rank(left) > rank(right) { (left, right) } else { (right, left) };
            self.solved[var.0] = (var != value).then(|| Size::var(value));
            return true;
        }
        let difference = self.resolve(&(left - right));
        if let Some(difference) = difference.as_constant() {
            return difference == 0;
        }
        let solutions = difference.terms().iter().filter_map(|(vars, factor)| {
            let [var] = vars[..] else { return None };
            let value = (&Size::var(var).times(*factor) - &difference).divide_exactly(*factor)?;
            let is_free = value.vars().all(|other| other != var);
            (is_free && value.is_modest()).then_some((var, value))
        });
        // The user's own variables should survive, and `M = N + K` reads better than `K = M - N`.
        let subtracts = |value: &Size| value.terms().iter().any(|(_, factor)| *factor < 0);
        let best =
            solutions.max_by_key(|(var, value)| (self.domain.vars[var.0].name.is_empty(), !subtracts(value), *var));
        match best {
            Some((_, value)) if value.as_constant().is_some_and(|size| size < 1) => false,
            Some((var, value)) => {
                self.require_positive(&value);
                self.solved[var.0] = Some(value);
                true
            }
            None if difference.terms().len() == 1 && difference.linear().is_some() => false,
            None => self.require(Condition::equal(&difference, &Size::of(0))),
        }
    }

    /// The unsolved variable that `size` is another name for.
    fn root_var(&self, size: &Size) -> Option<SizeVar> {
        let var = size.as_var()?;
        self.solved[var.0].as_ref().map_or(Some(var), |value| self.root_var(value))
    }

    pub fn expected(&self, wanted: &str, found: Slot) -> Mismatch {
        Mismatch(format!("expected {wanted}, found {}", self.describe(found)))
    }

    pub fn describe(&self, slot: Slot) -> String {
        let size = |size: &Size| Some(self.resolve(size)).filter(|size| size.vars().all(|var| self.is_named(var)));
        match self.known(slot) {
            Known::Void => "void".to_owned(),
            Known::Leaf { shape, element } => match self.known(*shape) {
                Known::VectorShape(lanes) => {
                    format!(
                        "<{} x {}>",
                        size(lanes).map_or("?".to_owned(), |it| self.domain.render(&it)),
                        self.describe(*element)
                    )
                }
                _ => self.describe(*element),
            },
            Known::Struct(fields) => {
                format!("{{ {} }}", fields.iter().map(|it| self.describe(*it)).collect::<Vec<_>>().join(", "))
            }
            Known::Array(length, element) => format!("[{length} x {}]", self.describe(*element)),
            Known::Int(width) => {
                size(width).map_or("an integer".to_owned(), |width| Scalar::Int(width).render(&self.domain))
            }
            Known::Float(format) => format.map_or("a float", FloatFormat::name).to_owned(),
            Known::Pointer(space, _) => Scalar::Pointer(*space).render(&self.domain),
            _ => "any type".to_owned(),
        }
    }
}
