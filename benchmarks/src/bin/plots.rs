//! Redraws each plot of the performance page from the table that follows it.

use std::error::Error;
use std::fs;
use std::path::Path;

use plotters::prelude::*;

const COLOURS: [RGBColor; 5] = [
    RGBColor(0, 0, 0),
    RGBColor(213, 94, 0),
    RGBColor(0, 114, 178),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
];

fn main() -> Result<(), Box<dyn Error>> {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs");
    for plot in fs::read_to_string(docs.join("performance.md"))?.split("\n![").skip(1) {
        let (title, rest) = plot.split_once("](").ok_or("a plot has no path")?;
        let (path, rest) = rest.split_once(')').ok_or("a plot's path has no end")?;
        let is_row = |line: &&str| line.starts_with('|');
        let rest = rest.replace('`', "");
        let lines = rest.lines().skip_while(|it| !is_row(it)).take_while(is_row);
        let table = Vec::from_iter(lines.map(cells));
        let [names, _, rows @ ..] = &table[..] else { return Err("a plot has no table".into()) };
        draw(&docs.join(path), title, names, rows)?;
        println!("drew docs/{path}");
    }
    Ok(())
}

fn cells(line: &str) -> Vec<&str> {
    line.trim_matches('|').split('|').map(str::trim).collect()
}

/// Each time is a dot, placed by the log of its ratio to the first time in its row. Other cells are left out.
fn draw(
    path: &Path,
    title: &str,
    names: &[&str],
    rows: &[Vec<&str>],
) -> Result<(), Box<dyn Error>> {
    let time = |cell: &str| cell.replace(',', "").parse::<f64>().ok();
    let dots = |column: usize| {
        let rows = rows.iter().rev().enumerate();
        rows.filter_map(move |(y, row)| Some(((time(row[column])? / time(row[1])?).log2(), y)))
    };
    let columns = (1..names.len()).filter(|&it| dots(it).next().is_some());
    let (least, most) = (columns.clone().flat_map(dots))
        .fold((0.0_f64, 0.0_f64), |(least, most), (x, _)| (least.min(x), most.max(x)));

    let area = SVGBackend::new(path, (760, 90 + 24 * rows.len() as u32)).into_drawing_area();
    area.fill(&WHITE)?;
    let ratios = least - 0.2..most + 1.8;
    let mut chart = ChartBuilder::on(&area)
        .caption(title, ("sans-serif", 20))
        .margin(8)
        .x_label_area_size(40)
        .y_label_area_size(150)
        .build_cartesian_2d(ratios, (0..rows.len() - 1).into_segmented())?;
    let label = |y: &SegmentValue<usize>| match y {
        SegmentValue::CenterOf(y) => rows[rows.len() - 1 - y][0].into(),
        _ => String::new(),
    };
    (chart.configure_mesh().light_line_style(TRANSPARENT).label_style(("sans-serif", 15)))
        .x_desc("time over hetero's")
        .x_label_formatter(&|x| format!("{:.1}", x.exp2()))
        .y_labels(rows.len())
        .y_label_formatter(&label)
        .draw()?;
    for (column, colour) in columns.zip(COLOURS) {
        let dot = |(x, y)| Circle::new((x, SegmentValue::CenterOf(y)), 4, colour.filled());
        (chart.draw_series(dots(column).map(dot))?.label(names[column]))
            .legend(move |at| Circle::new(at, 4, colour.filled()));
    }
    (chart.configure_series_labels().position(SeriesLabelPosition::UpperRight))
        .label_font(("sans-serif", 15))
        .background_style(WHITE)
        .draw()?;
    Ok(area.present()?)
}
