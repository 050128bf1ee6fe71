//! Value types. Every value is a flat list of scalar lanes.

use std::ops::Range;

use super::{Domain, FloatFormat, Size, Space};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Int(Size),
    Float(FloatFormat),
    Pointer(Space),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Scalar(Scalar),
    Vector(Size, Scalar),
    Struct(Vec<Type>),
    Array(u32, Box<Type>),
}

impl Scalar {
    pub fn width(&self) -> Size {
        match self {
            Scalar::Int(width) => width.clone(),
            Scalar::Float(format) => Size::of(format.width()),
            Scalar::Pointer(space) => Size::of(space.lane_width()),
        }
    }

    pub fn format(&self) -> Option<FloatFormat> {
        match self {
            Scalar::Float(format) => Some(*format),
            _ => None,
        }
    }

    pub fn space(&self) -> Option<Space> {
        match self {
            Scalar::Pointer(space) => Some(*space),
            _ => None,
        }
    }

    /// The space of a pointer that has provenance.
    pub fn tracked_space(&self) -> Option<Space> {
        self.space().filter(|space| space.has_provenance)
    }

    /// The bits that it has in memory, and that an undef one may vary in: all but a pointer's provenance.
    pub fn data_width(&self) -> Size {
        self.space().map_or_else(|| self.width(), |space| Size::of(space.width))
    }

    pub fn render(&self, domain: &Domain) -> String {
        match self {
            Scalar::Int(width) if width.as_constant().is_some() || width.as_var().is_some() => {
                format!("i{}", domain.render(width))
            }
            Scalar::Int(width) => format!("i({})", domain.render(width)),
            Scalar::Float(format) => format.name().to_owned(),
            Scalar::Pointer(Space { number: 0, .. }) => "ptr".to_owned(),
            Scalar::Pointer(space) => format!("ptr addrspace({})", space.number),
        }
    }
}

impl Type {
    pub fn int(width: u32) -> Type {
        Type::Scalar(Scalar::Int(Size::of(width)))
    }

    /// Of a scalar integer whose width is fixed.
    pub fn int_width(&self) -> Option<u32> {
        if let Type::Scalar(Scalar::Int(width)) = self { Some(width.fixed()) } else { None }
    }

    pub fn element(&self) -> Option<&Scalar> {
        match self {
            Type::Scalar(scalar) | Type::Vector(_, scalar) => Some(scalar),
            _ => None,
        }
    }

    /// This shape with another element.
    pub fn with_element(&self, element: Scalar) -> Type {
        match self {
            Type::Vector(lanes, _) => Type::Vector(lanes.clone(), element),
            _ => Type::Scalar(element),
        }
    }

    pub fn lanes(&self) -> Size {
        match self {
            Type::Void => Size::of(0),
            Type::Scalar(_) => Size::of(1),
            Type::Vector(lanes, _) => lanes.clone(),
            Type::Struct(fields) => fields.iter().fold(Size::of(0), |sum, field| &sum + &field.lanes()),
            Type::Array(length, element) => element.lanes().times((*length).into()),
        }
    }

    /// Lane counts must be fixed.
    pub fn lane_count(&self) -> usize {
        self.lanes().fixed() as usize
    }

    /// The type of each lane. Lane counts must be fixed.
    pub fn scalars(&self) -> Vec<&Scalar> {
        match self {
            Type::Void => Vec::new(),
            Type::Scalar(scalar) | Type::Vector(_, scalar) => vec![scalar; self.lane_count()],
            Type::Struct(fields) => fields.iter().flat_map(Type::scalars).collect(),
            Type::Array(length, element) => element.scalars().repeat(*length as usize),
        }
    }

    /// The scalar and vector types that this one is made of.
    pub fn leaves(&self) -> Vec<&Type> {
        match self {
            Type::Void => Vec::new(),
            Type::Scalar(_) | Type::Vector(..) => vec![self],
            Type::Struct(fields) => fields.iter().flat_map(Type::leaves).collect(),
            Type::Array(_, element) => element.leaves(),
        }
    }

    pub fn has_pointer(&self) -> bool {
        self.leaves().iter().any(|leaf| leaf.space().is_some())
    }

    /// Of a pointer, or of a vector's pointers.
    pub fn space(&self) -> Option<Space> {
        self.element()?.space()
    }

    /// The bits of a scalar or vector in memory. Its sizes must be fixed.
    pub fn stored_bits(&self) -> u32 {
        self.element().map_or(0, |scalar| scalar.data_width().fixed() * self.lane_count() as u32)
    }

    pub fn field(&self, index: u32) -> Option<&Type> {
        match self {
            Type::Struct(fields) => fields.get(index as usize),
            Type::Array(length, element) => (index < *length).then_some(element),
            _ => None,
        }
    }

    /// The lanes of the field at `path`.
    pub fn field_lanes(&self, path: &[u32]) -> Range<usize> {
        let (mut start, mut ty) = (0, self);
        for &index in path {
            start += (0..index).filter_map(|earlier| ty.field(earlier)).map(Type::lane_count).sum::<usize>();
            ty = ty.field(index).expect("readers check field indices");
        }
        start..start + ty.lane_count()
    }

    /// Rebuilds the type with each scalar or vector in it replaced.
    pub fn map_leaves(&self, change: &impl Fn(&Type) -> Type) -> Type {
        match self {
            Type::Void => Type::Void,
            Type::Scalar(_) | Type::Vector(..) => change(self),
            Type::Struct(fields) => Type::Struct(fields.iter().map(|field| field.map_leaves(change)).collect()),
            Type::Array(length, element) => Type::Array(*length, Box::new(element.map_leaves(change))),
        }
    }

    pub fn render(&self, domain: &Domain) -> String {
        match self {
            Type::Void => "void".to_owned(),
            Type::Scalar(scalar) => scalar.render(domain),
            Type::Vector(lanes, scalar) => format!("<{} x {}>", domain.render(lanes), scalar.render(domain)),
            Type::Struct(fields) if fields.is_empty() => "{}".to_owned(),
            Type::Struct(fields) => {
                format!("{{ {} }}", fields.iter().map(|field| field.render(domain)).collect::<Vec<_>>().join(", "))
            }
            Type::Array(length, element) => format!("[{length} x {}]", element.render(domain)),
        }
    }
}

/// For types whose sizes are fixed.
impl std::fmt::Display for Type {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.render(&Domain::default()))
    }
}
