//! Plots of time against size.

use std::env;
use std::error::Error;
use std::path::Path;

use plotters::coord::Shift;
use plotters::prelude::*;

/// Names the folder that plots go to. Without it, none is drawn.
const FOLDER: &str = "HETERO_BENCHMARK_PLOTS";
const COLUMNS: usize = 3;
const PANEL: (u32, u32) = (310, 250);
const LEGEND: u32 = 30;
const FONT: (&str, u32) = ("sans-serif", 15);
const COLOURS: [RGBColor; 5] = [
    RGBColor(0, 0, 0),
    RGBColor(213, 94, 0),
    RGBColor(0, 114, 178),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
];

/// A panel for each case, with a line in it for each contender.
#[derive(Debug, Default)]
pub struct Plot {
    cases: Vec<String>,
    contenders: Vec<&'static str>,
    points: Vec<Point>,
}

#[derive(Debug)]
struct Point {
    case: usize,
    contender: usize,
    len: f64,
    seconds: f64,
}

impl Plot {
    /// Adds the seconds that `contender` takes for `len` elements, unless they are not a number.
    pub fn add(&mut self, case: &str, contender: &'static str, len: usize, seconds: f64) {
        if !seconds.is_nan() {
            let case = index_in(&mut self.cases, case.into());
            let contender = index_in(&mut self.contenders, contender);
            self.points.push(Point { case, contender, len: len as f64, seconds });
        }
    }

    /// Writes the SVG file of this name, if plots are asked for.
    pub fn draw(&self, name: &str) -> Result<(), Box<dyn Error>> {
        let Some(folder) = env::var_os(FOLDER) else { return Ok(()) };
        let (path, rows) = (Path::new(&folder).join(name), self.cases.len().div_ceil(COLUMNS));
        let size = (PANEL.0 * COLUMNS as u32, PANEL.1 * rows as u32 + LEGEND);
        let area = SVGBackend::new(&path, size).into_drawing_area();
        area.fill(&WHITE)?;
        let (legend, panels) = area.split_vertically(LEGEND);
        for ((contender, colour), x) in self.contenders.iter().zip(COLOURS).zip((70..).step_by(170))
        {
            legend.draw(&PathElement::new([(x, 15), (x + 24, 15)], colour.stroke_width(3)))?;
            legend.draw(&Text::new(*contender, (x + 30, 9), FONT))?;
        }
        for (case, panel) in (0..self.cases.len()).zip(panels.split_evenly((rows, COLUMNS))) {
            self.draw_panel(case, &panel)?;
        }
        Ok(area.present()?)
    }

    fn draw_panel(
        &self,
        case: usize,
        panel: &DrawingArea<SVGBackend, Shift>,
    ) -> Result<(), Box<dyn Error>> {
        let points = || self.points.iter().filter(|it| it.case == case);
        let range = |of: fn(&Point) -> f64| {
            let [least, most] =
                [f64::min, f64::max].map(|pick| points().map(of).fold(f64::NAN, pick));
            (least / 1.3..most * 1.3).log_scale()
        };
        let mut chart = ChartBuilder::on(panel)
            .caption(&self.cases[case], (FONT.0, 18))
            .margin(8)
            .x_label_area_size(36)
            .y_label_area_size(56)
            .build_cartesian_2d(range(|it| it.len).base(16.0), range(|it| it.seconds))?;
        (chart.configure_mesh().light_line_style(TRANSPARENT).label_style(FONT))
            .x_desc("elements")
            .x_label_formatter(&|len| format!("2^{:.0}", len.log2()))
            .y_label_formatter(&|&seconds| {
                format!("{:?}", std::time::Duration::from_secs_f64(seconds))
            })
            .draw()?;
        for (contender, colour) in COLOURS.into_iter().enumerate().rev() {
            let line =
                points().filter(|it| it.contender == contender).map(|it| (it.len, it.seconds));
            chart.draw_series(LineSeries::new(line, colour.stroke_width(2)))?;
        }
        Ok(())
    }
}

fn index_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|it| *it == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}
