"""An owner at the workshop's Map tab, who uses only the pointer and the keys; and a photograph for him to trace."""

import base64
from itertools import pairwise

from kwdsl.workshop import Workshop

# Draws a map as a camera would see it: in perspective, in uneven light, with noise, and as a JPEG.
PHOTOGRAPH = """({ centres, corners, labels, terrain, rivers }) => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 1500, height: 1150 });
    const pen = Object.assign(canvas.getContext("2d"), { textAlign: "center", lineJoin: "round" });
    const project = ([x, y]) => {
        const depth = 1 + 0.00006 * x - 0.00012 * y;
        return [(190 + 0.98 * x - 0.14 * y) / depth, (20 + 0.08 * x + 0.86 * y) / depth];
    };
    const trace = (points) => (pen.beginPath(), points.forEach((point) => pen.lineTo(...project(point))));
    const around = ([x, y], offsets) => offsets.map(([dx, dy]) => [x + dx, y + dy]);
    let seed = 1;
    const random = () => (seed = (seed * 16807) % 2147483647) / 2147483647;
    const fills = { sea: "#b3d4e6", clear: "#ebe6c2", town: "#ebe6c2", rough: "#b7ba7e", mountain: "#ab8d66" };
    Object.assign(pen, { fillStyle: "#54402c" }).fillRect(0, 0, 1500, 1150);
    centres.forEach((centre, hex) => {
        trace(around(centre, [...corners, corners[0]]));
        Object.assign(pen, { fillStyle: fills[terrain[hex]], strokeStyle: "#77735c", lineWidth: 1.2 }).fill();
        pen.stroke();
    });
    for (const [a, b] of rivers) {
        trace(around(centres[a], corners).filter(([x, y]) => Math.hypot(x - centres[b][0], y - centres[b][1]) < 33));
        Object.assign(pen, { strokeStyle: "#2f7fc9", lineWidth: 6 }).stroke();
    }
    centres.forEach((centre, hex) => {
        const [x, y] = project(centre);
        Object.assign(pen, { fillStyle: "#333", strokeStyle: "#333", lineWidth: 1.2, font: "10px sans-serif" });
        pen.fillText(labels[hex], x, y - 12);
        if (terrain[hex] === "mountain") trace(around(centre, [[-12, 9], [-5, -3], [0, 5], [5, -1], [12, 9]]));
        else pen.beginPath();
        if (terrain[hex] === "town") pen.arc(x, y, 5, 0, 7);
        pen.stroke();
        if (terrain[hex] !== "town") return;
        Object.assign(pen, { font: "bold 14px sans-serif", strokeStyle: "#fff", lineWidth: 3 });
        pen.strokeText("Chunchon", x, y + 22);
        pen.fillText("Chunchon", x, y + 22);
    });
    const image = pen.getImageData(0, 0, 1500, 1150);
    for (let at = 0; at < image.data.length; at += 4) {
        const far = Math.hypot(((at / 4) % 1500) - 350, at / 6000 - 200) / 1400;
        const light = (1.05 - 0.5 * far) * (0.96 + 0.08 * random());
        image.data[at] *= light;
        image.data[at + 1] *= light;
        image.data[at + 2] *= light * (1 - 0.12 * far);
    }
    pen.putImageData(image, 0, 0);
    return { jpeg: canvas.toDataURL("image/jpeg", 0.6).split(",")[1], pixels: centres.map(project) };
}"""
ON_SCREEN = """(points) => {
    const stage = document.querySelector(".easel"), box = stage.getBoundingClientRect();
    const [left, top, scale] = stage.dataset.view.split(" ").map(Number);
    return points.map(([x, y]) => [box.left + (x - left) * scale, box.top + (y - top) * scale]);
}"""
TWO_FRAMES = "new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))"


class Owner:
    def __init__(self, site, page):
        self.page, self.shop = page, Workshop(site.service)
        self.project = page.url.partition("workshop=")[2].partition("&")[0]
        self.map = self.read()
        self.centres = dict(zip(self.map.labels, self.map.centres, strict=True))

    def read(self):
        return self.shop.call("open_map", {"project": self.project})

    def saved(self):
        """The map as the files have it, once the header says that they are saved."""
        self.page.locator(".saving").get_by_text("Saved", exact=True).wait_for()
        return self.read()

    def press(self, label):
        self.page.get_by_role("button", name=label, exact=True).click()

    def on_screen(self, points):
        self.page.evaluate(TWO_FRAMES)
        return self.page.evaluate(ON_SCREEN, [list(point) for point in points])

    def click(self, *labels):
        for point in self.on_screen(self.centres[label] for label in labels):
            self.page.mouse.click(*point)

    def drag(self, points):
        first, *rest = self.on_screen(points)
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for point in rest:
            self.page.mouse.move(*point)
        self.page.mouse.up()

    def ends(self, one, other):
        """The corners of a hexside."""
        ones, others = (
            {(round(x + dx, 1), round(y + dy, 1)) for dx, dy in self.map.corners}
            for x, y in (self.centres[one], self.centres[other])
        )
        return sorted(ones & others)

    def drag_along(self, *hexsides):
        sides = [set(self.ends(*side)) for side in hexsides]
        joints = [(one & other).pop() for one, other in pairwise(sides)]
        self.drag([(sides[0] - {joints[0]}).pop(), *joints, (sides[-1] - {joints[-1]}).pop()])

    def photograph(self, terrain, rivers):
        """The JPEG, and the pixel at the centre of each hex."""
        drawn = {name: getattr(self.map, name) for name in ("centres", "corners", "labels")}
        made = self.page.evaluate(PHOTOGRAPH, {**drawn, "terrain": terrain, "rivers": rivers})
        return base64.b64decode(made["jpeg"]), dict(zip(self.map.labels, made["pixels"], strict=True))

    def choose(self, image, name="photo.jpg"):
        with self.page.expect_file_chooser() as chooser:
            self.press("Choose a picture…")
        chooser.value.set_files({"name": name, "mimeType": "image/jpeg", "buffer": image})

    def fit(self, pixels):
        self.page.get_by_text("Fit the grid.").wait_for()
        for label, pixel in pixels.items():
            self.page.mouse.click(*self.on_screen([pixel])[0])
            self.page.get_by_label("The number of this hex").fill(label)
            self.press("OK")
