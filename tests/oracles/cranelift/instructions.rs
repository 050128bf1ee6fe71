//! The instructions to test, at every typing that might be legal.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::*;

pub const TRAP_CODE: u8 = 7;

const TYPES: [Type; 19] =
    [I8, I16, I32, I64, I128, F16, F32, F64, F128, I8X16, I16X8, I32X4, I64X2, F32X4, F64X2, I8X8, I16X4, I32X2, F32X2];

const UNARY: &str = "ineg iabs bnot popcnt clz ctz cls bitrev bswap sqrt ceil floor trunc nearest fneg fabs";
const BINARY: &str = "iadd isub imul umulhi smulhi smin smax umin umax band bor bxor uadd_sat sadd_sat usub_sat \
    ssub_sat avg_round udiv sdiv urem srem fadd fsub fmul fdiv fmin fmax fcopysign";
const CONVERSIONS: &str =
    "uextend sextend ireduce bmask fcvt_from_sint fcvt_from_uint fcvt_to_sint_sat fcvt_to_uint_sat";

#[derive(Clone, Copy)]
pub enum Immediate {
    None,
    IntCC(IntCC),
    FloatCC(FloatCC),
    Lane(u32),
    TrapCode,
}

pub struct Instruction {
    pub name: &'static str,
    pub operands: Vec<Type>,
    pub result: Option<Type>,
    pub immediate: Immediate,
    /// Whether its text needs the result's type, as in `uextend.i64`.
    pub names_result: bool,
}

impl Instruction {
    pub fn may_trap(&self) -> bool {
        matches!(self.immediate, Immediate::TrapCode) || ["udiv", "sdiv", "urem", "srem"].contains(&self.name)
    }
}

pub fn candidates() -> Vec<Instruction> {
    let mut all = Vec::new();
    let mut add = |names: &'static str, operands: &[Type], result: Option<Type>, immediate| {
        for name in names.split(' ') {
            let names_result = CONVERSIONS.split(' ').chain(["splat", "scalar_to_vector"]).any(|it| it == name);
            all.push(Instruction { name, operands: operands.to_vec(), result, immediate, names_result });
        }
    };
    for ty in TYPES {
        let (same, lane) = (Some(ty), ty.lane_type());
        add(UNARY, &[ty], same, Immediate::None);
        add(BINARY, &[ty, ty], same, Immediate::None);
        add("bitselect fma", &[ty, ty, ty], same, Immediate::None);
        add("uadd_overflow_trap", &[ty, ty], same, Immediate::TrapCode);
        add("trapz trapnz", &[ty], None, Immediate::TrapCode);
        add("splat scalar_to_vector", &[lane], same, Immediate::None);
        add("vany_true vall_true", &[ty], Some(I8), Immediate::None);
        for cc in IntCC::all() {
            add("icmp", &[ty, ty], Some(ty.as_truthy()), Immediate::IntCC(*cc));
        }
        for cc in FloatCC::all() {
            add("fcmp", &[ty, ty], Some(ty.as_truthy()), Immediate::FloatCC(*cc));
        }
        for index in [0, ty.lane_count() - 1] {
            add("extractlane", &[ty], Some(lane), Immediate::Lane(index));
            add("insertlane", &[ty, lane], same, Immediate::Lane(index));
        }
        if let Some(double) = ty.double_width() {
            add("iconcat", &[ty, ty], Some(double), Immediate::None);
        }
        // The verifier also lets two lanes widen to a scalar, which the definitions leave out.
        if let Some(widened) = ty.merge_lanes().filter(|widened| widened.is_vector()) {
            add("swiden_low swiden_high uwiden_low uwiden_high", &[ty], Some(widened), Immediate::None);
        }
        for other in TYPES {
            add("ishl ushr sshr rotl rotr", &[ty, other], same, Immediate::None);
            add("select select_spectre_guard", &[other, ty, ty], same, Immediate::None);
            // The verifier lets a conversion change the number of lanes, which means nothing.
            if other.lane_count() == ty.lane_count() {
                add(CONVERSIONS, &[other], same, Immediate::None);
            }
        }
    }
    all
}
