"""What the operating system shows of a board that is plugged in."""

from serial.tools.list_ports_common import ListPortInfo


def usb_port(device, vid=0x1209, pid=0x0001, product="Wakelamp voice switch", serial_number=None):
    port = ListPortInfo(device, skip_link_detection=True)
    port.vid, port.pid, port.product, port.serial_number = vid, pid, product, serial_number
    return port
